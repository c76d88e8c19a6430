"""The FreeSurfer tables made at UCSF: their versions, column codes and quality ratings."""

from dataclasses import dataclass

from alzflow.cohort.adni.catalogue import ADNIMERGE, TableSpec, per_visit

# For each regional rating, the left and right codes of the regions that it covers.
_CORTEX = {
    "FRONTQC": {
        "caudalanteriorcingulate": (14, 73),
        "caudalmiddlefrontal": (15, 74),
        "frontalpole": (25, 84),
        "lateralorbitofrontal": (36, 95),
        "medialorbitofrontal": (39, 98),
        "paracentral": (43, 102),
        "parsopercularis": (45, 104),
        "parsorbitalis": (46, 105),
        "parstriangularis": (47, 106),
        "precentral": (51, 110),
        "rostralanteriorcingulate": (54, 113),
        "rostralmiddlefrontal": (55, 114),
        "superiorfrontal": (56, 115),
    },
    "TEMPQC": {
        "bankssts": (13, 72),
        "entorhinal": (24, 83),
        "fusiform": (26, 85),
        "inferiortemporal": (32, 91),
        "middletemporal": (40, 99),
        "parahippocampal": (44, 103),
        "superiortemporal": (58, 117),
        "temporalpole": (60, 119),
        "transversetemporal": (62, 121),
    },
    "PARQC": {
        "inferiorparietal": (31, 90),
        "isthmuscingulate": (34, 93),
        "postcentral": (49, 108),
        "posteriorcingulate": (50, 109),
        "precuneus": (52, 111),
        "superiorparietal": (57, 116),
        "supramarginal": (59, 118),
    },
    "OCCQC": {
        "cuneus": (23, 82),
        "lateraloccipital": (35, 94),
        "lingual": (38, 97),
        "pericalcarine": (48, 107),
    },
    "INSULAQC": {"insula": (129, 130)},
}
_PAIRED = {
    "TEMPQC": {"Amygdala": (12, 71)},
    "BGQC": {
        "Accumbens-area": (11, 70),
        "Caudate": (16, 75),
        "Pallidum": (42, 101),
        "Putamen": (53, 112),
    },
    "VENTQC": {"Inf-Lat-Vent": (30, 89), "Lateral-Ventricle": (37, 96), "choroid-plexus": (21, 80)},
    "OVERALLQC": {
        "Cerebellum-Cortex": (17, 76),
        "Cerebellum-White-Matter": (18, 77),
        "Thalamus": (61, 120),
        "VentralDC": (65, 124),
        "vessel": (66, 125),
    },
}
_UNPAIRED = {
    "VENTQC": {"3rd-Ventricle": 127, "4th-Ventricle": 9},
    "CWMQC": {"WM-hypointensities": 128},
    "OVERALLQC": {
        "Brain-Stem": 1,
        "CC_Anterior": 2,
        "CC_Central": 3,
        "CC_Mid_Anterior": 4,
        "CC_Mid_Posterior": 5,
        "CC_Posterior": 6,
        "CSF": 7,
        "Optic-Chiasm": 69,
    },
}

# feature -> its column, and the rating that covers it
REGIONS = {
    **{
        f"{side}_{region}": (f"ST{code}TA", rating)
        for rating, regions in _CORTEX.items()
        for region, codes in regions.items()
        for side, code in zip(("lh", "rh"), codes, strict=True)
    },
    **{
        f"{side}-{region}": (f"ST{code}SV", rating)
        for rating, regions in _PAIRED.items()
        for region, codes in regions.items()
        for side, code in zip(("Left", "Right"), codes, strict=True)
    },
    **{
        region: (f"ST{code}SV", rating)
        for rating, regions in _UNPAIRED.items()
        for region, code in regions.items()
    },
    "Left-Hippocampus": ("ST29SV", "LHIPQC|HIPPOQC|TEMPQC"),
    "Right-Hippocampus": ("ST88SV", "RHIPQC|HIPPOQC|TEMPQC"),
}
# ADNIMERGE has only these sums of both sides, already blanked where a rating failed.
MERGED_VOLUMES = ("Ventricles", "Hippocampus", "WholeBrain", "Entorhinal", "Fusiform", "MidTemp")
ICV = "ST10CV|ICV"
FIELD_STRENGTH = "FLDSTRENG|FIELD_STRENGTH"
VERSION = "FSVER|FSVERSION"
RATINGS = tuple(dict.fromkeys(rating for _, rating in REGIONS.values()))
# OVERALLQC, best first. An empty cell ranks after a pass.
OVERALL = {"pass": 0, "partial": 2, "hippocampus only": 3, "fail": 4}


@dataclass(frozen=True)
class UcsfTable:
    """`version` and `field_strength` hold for rows that do not give their own."""

    spec: TableSpec
    version: str
    field_strength: float | None


def _table(name: str, version: str, field_strength: float | None) -> UcsfTable:
    columns = [column for column, _ in REGIONS.values()]
    optional = (ICV, FIELD_STRENGTH, VERSION, "IMAGETYPE", "RUNDATE", *RATINGS)
    return UcsfTable(per_visit((name,), ("|".join(columns),), optional), version, field_strength)


UCSF_TABLES = (
    _table("UCSFFSX7", "7", None),
    _table("UCSFFSX6", "6", 3.0),
    _table("UCSFFSX51", "5.1", 3.0),
    _table("UCSFFSX51_ADNI1_3T", "5.1", 3.0),
    _table("UCSFFSX", "4.3", 1.5),
)
MERGED_TABLE = UcsfTable(ADNIMERGE, "", None)
