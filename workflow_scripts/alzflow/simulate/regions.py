"""FreeSurfer's measures of a person. They follow the same disease as the images, not the voxels."""

from dataclasses import dataclass

from alzflow.simulate import planted
from alzflow.simulate.measures import Record

# UCSF's numbers for the left and the right, and a usual thickness in mm.
CORTEX = {
    "bankssts": (13, 72, 2.4),
    "caudalanteriorcingulate": (14, 73, 2.6),
    "caudalmiddlefrontal": (15, 74, 2.4),
    "cuneus": (23, 82, 1.8),
    "entorhinal": (24, 83, 3.4),
    "frontalpole": (25, 84, 2.6),
    "fusiform": (26, 85, 2.6),
    "inferiorparietal": (31, 90, 2.3),
    "inferiortemporal": (32, 91, 2.7),
    "isthmuscingulate": (34, 93, 2.3),
    "lateraloccipital": (35, 94, 2.1),
    "lateralorbitofrontal": (36, 95, 2.5),
    "lingual": (38, 97, 1.9),
    "medialorbitofrontal": (39, 98, 2.3),
    "middletemporal": (40, 99, 2.7),
    "paracentral": (43, 102, 2.3),
    "parahippocampal": (44, 103, 2.7),
    "parsopercularis": (45, 104, 2.4),
    "parsorbitalis": (46, 105, 2.6),
    "parstriangularis": (47, 106, 2.3),
    "pericalcarine": (48, 107, 1.6),
    "postcentral": (49, 108, 1.9),
    "posteriorcingulate": (50, 109, 2.4),
    "precentral": (51, 110, 2.4),
    "precuneus": (52, 111, 2.2),
    "rostralanteriorcingulate": (54, 113, 2.8),
    "rostralmiddlefrontal": (55, 114, 2.2),
    "superiorfrontal": (56, 115, 2.6),
    "superiorparietal": (57, 116, 2.1),
    "superiortemporal": (58, 117, 2.6),
    "supramarginal": (59, 118, 2.4),
    "temporalpole": (60, 119, 3.6),
    "transversetemporal": (62, 121, 2.2),
    "insula": (129, 130, 2.9),
}
# The same, with a usual volume in cubic millimetres.
PAIRED = {
    "Accumbens-area": (11, 70, 470),
    "Amygdala": (12, 71, 1450),
    "Caudate": (16, 75, 3450),
    "Cerebellum-Cortex": (17, 76, 49000),
    "Cerebellum-White-Matter": (18, 77, 13000),
    "choroid-plexus": (21, 80, 900),
    "Hippocampus": (29, 88, 3700),
    "Inf-Lat-Vent": (30, 89, 700),
    "Lateral-Ventricle": (37, 96, 16000),
    "Pallidum": (42, 101, 1700),
    "Putamen": (53, 112, 4500),
    "Thalamus": (61, 120, 6400),
    "VentralDC": (65, 124, 3700),
    "vessel": (66, 125, 50),
}
UNPAIRED = {
    "Brain-Stem": (1, 20500),
    "CC_Anterior": (2, 800),
    "CC_Central": (3, 400),
    "CC_Mid_Anterior": (4, 400),
    "CC_Mid_Posterior": (5, 400),
    "CC_Posterior": (6, 950),
    "CSF": (7, 1350),
    "4th-Ventricle": (9, 1900),
    "Optic-Chiasm": (69, 200),
    "3rd-Ventricle": (127, 1700),
    "WM-hypointensities": (128, 4000),
}
USUAL_ICV_ML = 1530


@dataclass(frozen=True)
class Region:
    column: str
    name: str
    value: float


def thicknesses(record: Record) -> list[Region]:
    person, visit = record.person, record.visit
    own, today = person.random("thickness"), person.random("thickness", visit.month)
    overall = own.normal(1, 0.025) - 0.002 * (visit.age - 74)
    regions = []
    for name, (*numbers, usual) in CORTEX.items():
        loss = planted.THINNING.get(name, 0)
        share = overall - loss * visit.burden + own.normal(0, 0.03 + loss / 3)
        for side, number in zip(("lh", "rh"), numbers, strict=True):
            value = usual * max(share + own.normal(0, 0.03) + today.normal(0, 0.015), 0.2)
            regions.append(Region(f"ST{number}TA", f"{side}_{name}", round(value, 3)))
    return regions


def volumes(record: Record) -> list[Region]:
    person = record.person
    own, today = person.random("volume"), person.random("volume", record.visit.month)
    atrophy = record.measures.values["atrophy"] - planted.MARKERS["atrophy"].healthy
    size = person.icv_ml / USUAL_ICV_ML

    def region(number: int, name: str, expected: float) -> Region:
        value = expected * size * own.lognormal(0, 0.06) * today.lognormal(0, 0.015)
        return Region(f"ST{number}SV", name, round(value))

    regions = [region(number, name, usual) for name, (number, usual) in UNPAIRED.items()]
    for name, (*numbers, usual) in PAIRED.items():
        expected = usual * (1 - planted.SHRINKAGE.get(name, 0) * atrophy)
        for side, number in zip(("Left", "Right"), numbers, strict=True):
            regions.append(region(number, f"{side}-{name}", expected))
    return regions


def failed_quality(record: Record) -> bool:
    """Whether UCSF's raters rejected the visit's segmentation."""
    return (record.person.number + record.visit.month) % 31 == 17
