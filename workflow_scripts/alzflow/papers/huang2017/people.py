"""Who takes part, and through which visits. Light enough for the Snakefile to import."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from alzflow.cohort.index import Visit
from alzflow.cohort.outcomes import outcomes
from alzflow.cohort.stages import DEMENTIA, IMPAIRED, stage
from alzflow.evaluation.tasks import Task
from alzflow.papers import classes
from alzflow.papers.classes import CONVERTER, STABLE, LeftOut, Person, Placement

# A visit so many months before the landmark still stands for it.
LANDMARK_SLACK_MONTHS = 3


def is_conversion(task: Task) -> bool:
    return set(task.classes) == {CONVERTER, STABLE}


def names_an_outcome(task: Task) -> bool:
    """Whether later visits decide a class, as in MCIc vs CN too."""
    return any({CONVERTER, STABLE}.intersection(task.members(name)) for name in task.classes)


def misses_landmark(visits: Sequence[Visit], landmark: int) -> bool:
    return not any(0 <= landmark - visit.month <= LANDMARK_SLACK_MONTHS for visit in visits)


def months_seen(settings: Mapping[str, Any], protocol: str) -> list[int]:
    """The time points of a voxel's features."""
    months = sorted(settings["months"])
    return [m for m in months if protocol == "published" or m <= settings["landmark_month"]]


def scan_months(scanned: Collection[int], settings: Mapping[str, Any]) -> set[int]:
    """Of the months at which someone was scanned, those worth processing: the last by each time
    point. Diagnoses have no say, or the scans at hand could betray them."""
    by_then = ([month for month in scanned if month <= point] for point in settings["months"])
    return {max(months) for months in by_then if months}


def place(person: Person, task: Task, settings: Mapping[str, Any], protocol: str) -> Placement:
    """MCIc and MCIs are as the protocol defines them, and other classes as everywhere."""
    impaired = stage(person.baseline.diagnosis) == IMPAIRED
    # A sheet may have MCIc and MCIs as its diagnoses.
    given = {CONVERTER, STABLE} & {person.baseline.diagnosis, *task.diagnoses}
    if not names_an_outcome(task) or (given and not impaired):
        placement = classes.place(person, task, settings, protocol)
    elif not is_conversion(task):
        placement = _against_a_diagnosis(person, task, settings, protocol)
    elif not impaired:
        placement = None
    elif protocol == "published":
        placement = _as_published(person.visits, settings)
    else:
        placement = _at_landmark(person.visits, settings)
    last = months_seen(settings, protocol)[-1]
    strengths = {visit.field_strength for visit in person.visits if visit.month <= last}
    if isinstance(placement, str) and len(strengths - {None}) > 1:
        return LeftOut(f"scanned at more than one field strength by month {last}")
    return placement


def _against_a_diagnosis(
    person: Person, task: Task, settings: Mapping[str, Any], protocol: str
) -> Placement:
    """For a task like MCIc vs CN, which the paper lacks. Counted from baseline, a conversion could
    come before scans that are read. The other class needs a visit at the landmark too, or a
    missing scan would tell the label."""
    landmark = settings["landmark_month"]
    horizon = {"conversion_months": landmark + settings["conversion_months"]}
    placement = classes.place(person, task, horizon, protocol)
    if not isinstance(placement, str):
        return placement
    if stage(person.baseline.diagnosis) == IMPAIRED:
        outcome = _at_landmark(person.visits, settings)
        return outcome if isinstance(outcome, LeftOut) else placement
    if misses_landmark(person.visits, landmark):
        return LeftOut(f"no visit at the landmark, month {landmark}")
    return placement


def _at_landmark(visits: Sequence[Visit], settings: Mapping[str, Any]) -> Placement:
    """Later visits give the label alone. Were they to vouch for a missed landmark visit, they
    would do so for the stable only, and a missing scan would tell the label."""
    landmark = settings["landmark_month"]
    end = landmark + settings["conversion_months"]
    known = [(month, now) for month, now in _course(visits) if month <= landmark]
    month, now = known[-1]
    if any(then == DEMENTIA for _, then in known):
        return LeftOut(f"dementia by the landmark, month {landmark}")
    if month < landmark - LANDMARK_SLACK_MONTHS:
        return LeftOut(f"no diagnosis at the landmark, month {landmark}")
    if now != IMPAIRED:
        return LeftOut(f"no longer MCI at the landmark, month {landmark}")
    converted = outcomes(visits)[0].dementia_within(end)
    if converted is None:
        return LeftOut(f"the visits do not tell whether there was dementia by month {end}")
    return CONVERTER if converted else STABLE


def _as_published(visits: Sequence[Visit], settings: Mapping[str, Any]) -> Placement:
    if all(now == IMPAIRED for _, now in _course(visits)):
        return STABLE
    (outcome,), published = outcomes(visits), settings["published"]
    if outcome.reversion_month is not None:
        return LeftOut("reverted to a milder diagnosis")
    if not outcome.dementia_within(published["conversion_months"]):
        return LeftOut(f"dementia only after month {published['conversion_months']}")
    if outcome.dementia_within(published["gap_months"] - 1):
        return LeftOut(f"no visit {published['gap_months']} months before dementia")
    return CONVERTER


def _course(visits: Sequence[Visit]) -> list[tuple[int, int]]:
    staged = ((visit.month, stage(visit.diagnosis or "")) for visit in visits)
    return [(month, now) for month, now in staged if now is not None]
