"""Who takes part, and with which blocks. Light enough for the Snakefile to import."""

from collections.abc import Collection, Mapping
from typing import Any, TypeGuard

from alzflow.evaluation.tasks import Task
from alzflow.papers import classes
from alzflow.papers.classes import LeftOut, Person, Placement

OWN_BLOCKS = ("apoe", "clinical", "cognitive", "csf")
ON_REQUEST = ("intensity", "radiomics", "snp", "texture", "thickness", "vbm", "volume")
REGIONAL_PREFIXES = ("gm_", "pet_")
ADULT_YEARS = 18


def wanted_blocks(settings: Mapping[str, Any], available: Collection[str]) -> list[str]:
    """The user's choice, or every block that comes from neither images nor a SNP chip."""
    others = (b for b in available if b not in ON_REQUEST and not b.startswith(REGIONAL_PREFIXES))
    return settings["blocks"] or sorted({*OWN_BLOCKS, *others})


def place(person: Person, task: Task, settings: Mapping[str, Any], protocol: str) -> Placement:
    placement = classes.place(person, task, settings, protocol)
    if not isinstance(placement, str):
        return placement
    baseline = person.baseline
    if settings["ages"] and in_years(baseline.age):
        youngest, oldest = sorted(settings["ages"])
        # Someone is 95 until their 96th birthday.
        if not youngest <= baseline.age < oldest + 1:
            return LeftOut(f"not aged {youngest:g} to {oldest:g}, as `sanchez2021: ages` asks")
    # Only ADNI's visits have a phase.
    if settings["need_csf"] and baseline.phase and "csf" in person.lacking:
        return LeftOut("no CSF at baseline, which `sanchez2021: need_csf` asks for")
    return placement


def in_years(age: float | None) -> TypeGuard[float]:
    """Shared tables often hold a transformed age, by which nobody can be filtered."""
    return age is not None and age >= ADULT_YEARS
