"""The class that a person has in a task. Light enough for the Snakefile to import."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from alzflow.cohort.index import Visit
from alzflow.cohort.outcomes import outcomes
from alzflow.cohort.stages import IMPAIRED, stage
from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task

CONVERTER, STABLE = "MCIc", "MCIs"
CONVERSION_MONTHS = 24
MCI_GROUPS = ("EMCI", "LMCI")


@dataclass(frozen=True)
class Person:
    """`visits` are in order and start at baseline. `blocks` are those measured at baseline, and
    `lacking` the others that the analysis has."""

    visits: list[Visit]
    blocks: frozenset[str]
    lacking: frozenset[str] = frozenset()

    @property
    def baseline(self) -> Visit:
        return self.visits[0]


@dataclass(frozen=True)
class LeftOut:
    """`reason` is counted in the shared report, so it names nobody."""

    reason: str


# None is for someone whom the task does not concern.
Placement = str | LeftOut | None


def place(person: Person, task: Task, settings: Mapping[str, Any], protocol: str) -> Placement:
    """By baseline diagnosis, ADNI's MCI group or conversion. `MCI+CN` is either of the two."""
    baseline = person.baseline
    names, doubt = {baseline.diagnosis}, None
    wanted = {part for name in task.classes for part in task.members(name)}
    if baseline.diagnosis == "MCI":
        if baseline.group in MCI_GROUPS:
            names.add(baseline.group)
        elif wanted.intersection(MCI_GROUPS):
            doubt = LeftOut("MCI at baseline, but enrolled as neither EMCI nor LMCI")
    if stage(baseline.diagnosis) == IMPAIRED and wanted & {CONVERTER, STABLE}:
        months = settings.get("conversion_months", CONVERSION_MONTHS)
        converts = outcomes(person.visits)[0].dementia_within(months)
        if converts is None:
            doubt = LeftOut(f"MCI whose visits do not show the diagnosis at {months} months")
        else:
            names.add(CONVERTER if converts else STABLE)
    found = [name for name in task.classes if names.intersection(task.members(name))]
    if len(found) > 1:
        raise InputError(
            f"config.yaml: in the task '{task.name}', the same people are both {found[0]} and "
            f"{found[1]}. Name classes that do not overlap."
        )
    return found[0] if found else doubt


def derived_classes(visits: Iterable[Visit]) -> set[str]:
    """The classes, other than baseline diagnoses, that a task on these visits can name."""
    impaired, followed, derived = set(), set(), set()
    for visit in visits:
        if visit.month > 0:
            followed.add(visit.participant)
        elif stage(visit.diagnosis) == IMPAIRED:
            impaired.add(visit.participant)
            if visit.diagnosis == "MCI" and visit.group in MCI_GROUPS:
                derived.add(visit.group)
    return derived | {CONVERTER, STABLE} if impaired & followed else derived
