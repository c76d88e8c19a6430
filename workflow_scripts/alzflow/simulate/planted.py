"""Where the simulated disease acts, and how strongly.

Every change is proportional to a person's *burden*: 0 in health, and 1 in typical dementia.
"""

from typing import NamedTuple


class Place(NamedTuple):
    """A ball in the template's millimetres, and its mirror image in the left hemisphere."""

    name: str
    centre_mm: tuple[int, int, int]
    radius_mm: int


ATROPHY = (
    Place("hippocampal head", (26, -14, -20), 14),
    Place("hippocampal body", (29, -30, -9), 12),
    Place("amygdala", (23, -4, -20), 11),
    Place("entorhinal cortex", (24, -6, -33), 12),
)
VENTRICLES = (
    Place("body of the lateral ventricle", (10, -6, 25), 18),
    Place("atrium of the lateral ventricle", (24, -44, 17), 18),
)
HYPOMETABOLISM = (
    Place("posterior cingulate and precuneus", (6, -54, 32), 18),
    Place("angular gyrus", (47, -62, 36), 20),
    Place("middle and inferior temporal gyri", (58, -44, -10), 18),
)


class Marker(NamedTuple):
    """Its value is `healthy` + `change` x burden + `spread` x the person's own deviation."""

    healthy: float
    change: float
    spread: float
    low: float
    high: float
    decimals: int = 0


MARKERS = {
    # From 0 to 1, as the head model takes it.
    "atrophy": Marker(0.3, 0.4, 0.17, 0, 1.1, 3),
    # The share of FDG uptake that is lost in the planted places.
    "hypometabolism": Marker(0, 0.16, 0.08, -0.3, 0.6, 3),
    # Natural logarithms of Elecsys values in pg/mL.
    "log_abeta42": Marker(7.17, -0.7, 0.4, 4, 9, 4),
    "log_tau": Marker(5.44, 0.42, 0.33, 3, 9, 4),
    "mmse": Marker(29, -5.5, 1.3, 0, 30),
    "adas11": Marker(6, 12, 3.5, 0, 70),
    "delayed_story": Marker(12.5, -11, 3, 0, 25),
    "last_trial": Marker(11.5, -6, 2.2, 0, 15),
    "animals": Marker(20, -7.5, 5, 0, 60),
    "trails_b": Marker(85, 100, 35, 25, 300),
    "cdr_box": Marker(0, 0.75, 0.2, 0, 3, 2),
    "faq_item": Marker(0, 1.3, 0.4, 0, 3, 2),
    "depression": Marker(1, 0.7, 1.2, 0, 15),
    "weight_kg": Marker(77, -4, 13, 40, 150, 1),
    "height_cm": Marker(169, 0, 9, 140, 205, 1),
    "systolic": Marker(134, 0, 16, 85, 210),
    "diastolic": Marker(74, 0, 9, 45, 120),
    "pulse": Marker(65, 0, 10, 38, 120),
    "temperature_c": Marker(36.5, 0, 0.3, 35, 38, 1),
    "creatinine": Marker(1, 0, 0.2, 0.4, 2.5, 1),
    "haemoglobin": Marker(13.8, 0, 1.2, 9, 18, 1),
    "vitamin_b12": Marker(520, 0, 170, 120, 1500),
}

# An allele's frequency in health, and the logarithm of its odds ratio at a burden of 1.
APOE_E4 = (0.14, 1.5)
APOE_E2_FREQUENCY = 0.08
# Stronger than in life, so that a few hundred people show them.
RISK_SNPS = {"rs11136000": 0.9, "rs3818361": 0.9, "rs1801133": 0.9}

# The share of a FreeSurfer region's thickness or volume that is lost at a burden of 1.
THINNING = {
    "entorhinal": 0.2,
    "parahippocampal": 0.09,
    "middletemporal": 0.08,
    "inferiortemporal": 0.08,
    "fusiform": 0.07,
    "inferiorparietal": 0.06,
}
# The same for an `atrophy` of 1, so that these follow the images. Negative is growth.
SHRINKAGE = {
    "Hippocampus": 0.5,
    "Amygdala": 0.5,
    "Lateral-Ventricle": -1.2,
    "Inf-Lat-Vent": -2.0,
}
