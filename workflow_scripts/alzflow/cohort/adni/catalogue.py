"""ADNI's tables of people and visits: their names, columns and codes.

`measure_catalogue`, `csf` and `ucsf_catalogue` describe the tables of measurements.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class TableSpec:
    """`names` are newest first. The column `A|B` is A, or B wherever A is absent or empty."""

    names: tuple[str, ...]
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    # A regular expression for further columns to read.
    pattern: str | None = None


PHASE = "PHASE|COLPROT|ProtocolID"
DATE = "EXAMDATE|VISDATE|DRAWDTE|SampleDate"
MISSING_CODES = (-1, -4)
# The first roster number of each phase.
PHASES = {"ADNI1": 1, "ADNIGO": 2000, "ADNI2": 3000, "ADNI3": 6000, "ADNI4": 10000}
# Tables whose names would otherwise pass for a prefix and another table's name.
COMPOUND_NAMES = ("URMC_LABDATA", "RMT_PTDEMOG", "RMT_APOERES", "BHR_SP_FAQ")


def per_person(
    names: tuple[str, ...], required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> TableSpec:
    return TableSpec(names, ("RID|PTID", *required), (PHASE, *optional))


def per_visit(
    names: tuple[str, ...],
    required: tuple[str, ...] = (),
    optional: tuple[str, ...] = (),
    pattern: str | None = None,
) -> TableSpec:
    keys = ("RID|PTID", "VISCODE2|VISCODE")
    return TableSpec(names, (*keys, *required), (PHASE, DATE, *optional), pattern)


def spelt(meanings: Mapping[T, str]) -> dict[str, T]:
    """From each meaning's comma-separated codes and labels to a table of codes."""
    return {code: meaning for meaning, codes in meanings.items() for code in codes.split(",")}


def enrolment_phase(rid: int) -> str:
    return [phase for phase, first in PHASES.items() if rid >= first][-1]


_STATES = {"CN": "cn,nl,normal", "MCI": "mci", "AD": "ad,dementia"}
_DIAGNOSES = spelt(_STATES)
# As in "MCI to Dementia", and as the R packages label DXCHANGE.
_TRANSITIONS = {
    f"{heading}{before} to {after}": diagnosis
    for heading in ("", "stable: ", "conversion: ", "reversion: ")
    for before in _DIAGNOSES
    for after, diagnosis in _DIAGNOSES.items()
}
_LABELS = _DIAGNOSES | _TRANSITIONS | {f"stable: {name}": d for name, d in _DIAGNOSES.items()}
# The first of these columns that a row fills is its diagnosis.
DIAGNOSIS_CODES = {
    "DIAGNOSIS": _LABELS | spelt({"CN": "1", "MCI": "2", "AD": "3"}),
    "DXCHANGE": _LABELS | spelt({"CN": "1,7,9", "MCI": "2,4,8", "AD": "3,5,6"}),
    "DXCURREN": _LABELS | spelt({"CN": "1", "MCI": "2", "AD": "3"}),
    "DX": _LABELS,
}
GROUP_CODES = {
    "DX_bl": spelt({**_STATES, "SMC": "smc", "EMCI": "emci", "LMCI": "lmci"}),
    "ARM": spelt({"CN": "1,4,7", "LMCI": "2,5,8", "AD": "3,6,9", "EMCI": "10", "SMC": "11"}),
}
GROUP_DIAGNOSES = spelt({"CN": "CN,SMC", "MCI": "MCI,EMCI,LMCI", "AD": "AD"})
DEMOGRAPHIC_CODES: dict[str, dict[str, str | None]] = {
    "PTGENDER": spelt({"M": "1,male,m", "F": "2,female,f"}),
    "PTHAND": spelt({"R": "1,right", "L": "2,left"}),
}
# Each feature is 1 if the column holds one of its codes, and 0 for any other known answer.
DEMOGRAPHIC_FLAGS = {
    "married": ("PTMARRY", "1,married", "5,unknown"),
    "hispanic": ("PTETHCAT", "1,hisp/latino,hispanic or latino", "3,unknown"),
    "race_asian": ("PTRACCAT", "2,asian", "7,unknown"),
    "race_black": ("PTRACCAT", "4,black,black or african american", "7,unknown"),
    "race_white": ("PTRACCAT", "5,white", "7,unknown"),
}
_DEMOGRAPHICS = (*DEMOGRAPHIC_CODES, "PTEDUCAT", *(flag[0] for flag in DEMOGRAPHIC_FLAGS.values()))

DXSUM = per_visit(
    ("DXSUM", "DXSUM_PDXCONV", "DXSUM_PDXCONV_ADNIALL"),
    ("DIAGNOSIS|DXCHANGE|DXCURREN",),
    ("DXDDUE",),
)
# Every column is read, since the table repeats a little of most others.
ADNIMERGE = per_visit(
    ("ADNIMERGE",), ("DX",), ("DX_bl", "AGE", "Years_bl", "APOE4"), pattern=r"(?!.*_bl$).*"
)
REGISTRY = per_visit(("REGISTRY",), (DATE,), ("RGCONDCT", "VISTYPE"))
ROSTER = per_person(("ROSTER",), ("PTID",))
ARM = per_person(("ARM",), ("ARM",))
PTDEMOG = per_person(("PTDEMOG",), ("PTGENDER", "PTDOB|PTDOBYY"), (DATE, "PTDOBMM", *_DEMOGRAPHICS))
APOERES = per_person(("APOERES",), ("GENOTYPE|APGEN1", "GENOTYPE|APGEN2"))

# REGISTRY's VISTYPE for a visit that was not done.
NOT_DONE = {"ADNIGO": "3", "ADNI2": "3", "ADNI3": "4"}
FAILED_SCREENING = "f"
SCREENING = ("sc", "scmri")
NO_TIME_POINT = ("uns1", "nv", "tau", "4_disp")
# What a phase's own visit codes mean, but only for those who enrolled in that phase.
NEWCOMERS_CODES = {
    "ADNI2": {"v01": "sc", "v02": "scmri", "v03": "bl", "v04": "m03", "v05": "m06"}
    | {f"v{year}1": f"m{12 * year}" for year in range(1, 10)},
    "ADNI3": {f"y{year}": f"m{12 * year}" for year in range(1, 10)},
    "ADNI4": {"4_sc": "sc", "4_bl": "bl"}
    | {f"4_m{month:02d}": f"m{month:02d}" for month in range(6, 121, 6)},
}
