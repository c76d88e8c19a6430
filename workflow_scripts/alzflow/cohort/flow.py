"""How many were listed, left out and kept, by diagnosis. It names nobody, so it can be shared."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd

from alzflow.cohort.index import Exclusion, Index
from alzflow.cohort.verdicts import Verdict

# The stages that leave something out; the other rows of the flow are totals.
STAGES = ("source", "filter", "files", "qc")
ALL = "(all)"


def all_exclusions(index: Index, verdicts: Sequence[Verdict]) -> list[Exclusion]:
    exclusions = [*index.exclusions, *(e for verdict in verdicts for e in verdict.exclusions())]
    exclusions += _spare_pet(index)
    return sorted(exclusions, key=lambda e: (STAGES.index(e.stage), e.participant, e.month or 0))


def _spare_pet(index: Index) -> list[Exclusion]:
    diagnoses = {(visit.participant, visit.month): visit.diagnosis for visit in index.visits}
    return [
        Exclusion(
            scan.participant,
            scan.month,
            "files",
            "pet candidate",
            f"{path}: not needed, as {scan.series[0]['image']} ranks higher",
            "Passed over",
            diagnoses[scan.participant, scan.month],
        )
        for scan in index.pet
        for path in scan.candidates[1:]
    ]


def cohort_flow(index: Index, verdicts: Sequence[Verdict]) -> pd.DataFrame:
    """One row for each step and diagnosis, and one for each step's total (`diagnosis` is `ALL`)."""
    exclusions = all_exclusions(index, verdicts)
    visits = [(visit.participant, visit.diagnosis) for visit in index.visits]
    dropped = [(e.participant, e.diagnosis) for e in exclusions if e.item == "visit"]
    rows = _counts("total", "Listed", [*visits, *dropped])
    rows += _losses(exclusions, "visit")
    rows += _counts("total", "In the cohort", visits)
    if verdicts:
        accepted = [(v.scan.participant, v.diagnosis) for v in verdicts if v.accepted]
        rows += _losses(exclusions, "t1")
        rows += _counts("total", "With an accepted T1", accepted)
    return pd.DataFrame(rows, columns=["stage", "step", "diagnosis", "participants", "visits"])


def _losses(exclusions: list[Exclusion], item: str) -> list[tuple]:
    by_cause = defaultdict(list)
    for e in exclusions:
        if e.item == item:
            by_cause[e.stage, e.cause].append((e.participant, e.diagnosis))
    return [row for step, visits in by_cause.items() for row in _counts(*step, visits)]


def _counts(stage: str, step: str, visits: Iterable[tuple[str, str | None]]) -> list[tuple]:
    groups: dict[str | None, list[str]] = {ALL: []}
    for participant, diagnosis in visits:
        for group in (ALL, diagnosis):
            groups.setdefault(group, []).append(participant)
    return [(stage, step, group, len(set(who)), len(who)) for group, who in groups.items()]
