"""How many people of each diagnosis lose a scan to quality control. The counts name nobody."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from alzflow.cohort.index import UNDIAGNOSED, Index
from alzflow.cohort.problems import quoted
from alzflow.cohort.scope import LONGITUDINAL
from alzflow.cohort.verdicts import Verdict
from alzflow.tsv import read_tsv_text


class Loss(NamedTuple):
    """Of the `participants` with so many `scans` each, `excluded` lost at least one."""

    chain: str
    diagnosis: str
    scans: int
    participants: int
    excluded: int


def count_losses(index: Index, verdicts: Sequence[Verdict]) -> list[Loss]:
    """A scan that is lost with the T1 that it is aligned to is already counted there."""
    known = sorted((v for v in index.visits if v.diagnosis != UNDIAGNOSED), key=lambda v: v.month)
    first = {visit.participant: visit.diagnosis for visit in reversed(known)}
    last = {visit.participant: visit.diagnosis for visit in known}
    accepted = defaultdict(list)
    for verdict in verdicts:
        if not verdict.unanchored and verdict.scan.participant in first:
            accepted[verdict.chain, verdict.scan.participant].append(verdict.accepted)
    lost = defaultdict(list)
    for (chain, name), own in accepted.items():
        # Follow-ups serve to predict conversion, in people who all start with one diagnosis.
        diagnosis = (last if chain == LONGITUDINAL else first)[name]
        lost[chain, diagnosis, len(own)].append(not all(own))
    return [Loss(*key, len(people), sum(people)) for key, people in sorted(lost.items())]


def read_losses(path: Path) -> list[Loss]:
    """Results of release 0.4.0 have no such file."""
    rows = read_tsv_text(path)[1:] if path.exists() else []
    return [Loss(chain, diagnosis, *map(int, counts)) for chain, diagnosis, *counts in rows]


def shares(lost: Counter[str], totals: Mapping[str, int]) -> str:
    """Like `AD 5 of 10 (50.0%), CN 0 of 14 (0.0%)`. No name can act on a terminal."""
    return ", ".join(
        f"{name if name.isprintable() else quoted(name)} {lost[name]} of {total} "
        f"({lost[name] / total:.1%})"
        for name, total in sorted(totals.items())
    )
