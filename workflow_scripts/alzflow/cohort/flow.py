"""How many were listed, left out and kept, by diagnosis. It names nobody, so it can be shared."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from alzflow.cohort.index import Exclusion, Index, Scan, Visit
from alzflow.cohort.scope import LONGITUDINAL, PET, T1
from alzflow.cohort.verdicts import Verdict

# The stages that leave something out; the other rows of the flow are totals.
STAGES = ("source", "filter", "files", "qc")
ALL = "(all)"
# For each chain: its first row, what tells its losses from the other chains', and its last row.
_CHAINS = {
    T1: ("At baseline", "", "With an accepted T1"),
    PET: ("Visits searched for a PET", "PET: ", "With an accepted PET"),
    LONGITUDINAL: ("Follow-ups searched for a T1", "Follow-up: ", "With an accepted follow-up T1"),
}


def all_exclusions(index: Index, verdicts: Sequence[Verdict]) -> list[Exclusion]:
    # Two chains may pass over the same image.
    found = dict.fromkeys([*index.exclusions, *(e for v in verdicts for e in v.exclusions())])
    return sorted(found, key=lambda e: (STAGES.index(e.stage), e.participant, e.month or 0))


def cohort_flow(index: Index, verdicts: Sequence[Verdict]) -> pd.DataFrame:
    """One row for each step and diagnosis, and one for each step's total (`diagnosis` is `ALL`).

    A person counts under their first known diagnosis, and so in one column throughout.
    """
    exclusions = all_exclusions(index, verdicts)
    dropped = [e for e in exclusions if e.item == "visit"]
    listed: list[Visit | Exclusion] = [*index.visits, *dropped]
    latest_first = sorted(listed, key=lambda visit: visit.month or 0, reverse=True)
    first = {visit.participant: visit.diagnosis for visit in latest_first if visit.diagnosis}
    steps = [("total", "Listed", _people(listed)), *_losses(dropped)]
    steps.append(("total", "In the cohort", _people(index.visits)))
    for chain, (opening, prefix, closing) in _CHAINS.items():
        if own := [verdict for verdict in verdicts if verdict.chain == chain]:
            accepted = _people(verdict.scan for verdict in own if verdict.accepted)
            lost = [e for e in exclusions if e.item == chain]
            wanted = accepted + _people(lost)
            narrowed = len(wanted) < len(index.visits) and any(v.month for v in index.visits)
            if chain != T1 or narrowed:
                steps.append(("total", opening, wanted))
            steps += [*_losses(lost, prefix), ("total", closing, accepted)]
    rows = [(stage, step, *row) for stage, step, who in steps for row in _counts(who, first)]
    return pd.DataFrame(rows, columns=["stage", "step", "diagnosis", "participants", "visits"])


def _people(visits: Iterable[Visit | Exclusion | Scan]) -> list[str]:
    """A name for each visit."""
    return [visit.participant for visit in visits]


def _losses(exclusions: list[Exclusion], prefix: str = "") -> list[tuple[str, str, list[str]]]:
    by_cause = defaultdict(list)
    for e in exclusions:
        by_cause[e.stage, prefix + e.cause].append(e.participant)
    return [(stage, step, people) for (stage, step), people in by_cause.items()]


def _counts(people: list[str], diagnoses: Mapping[str, str]) -> list[tuple[str | None, int, int]]:
    groups: dict[str | None, list[str]] = {ALL: []}
    for name in people:
        for group in (ALL, diagnoses.get(name)):
            groups.setdefault(group, []).append(name)
    return [(group, len(set(who)), len(who)) for group, who in groups.items()]
