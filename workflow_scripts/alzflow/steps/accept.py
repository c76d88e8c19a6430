"""Settle which visits and scans the analyses use, or stop if too many scans failed."""

from pathlib import Path

from alzflow.cohort.scope import Scope
from alzflow.cohort.verdicts import Overrides
from alzflow.cohort.views import write_accepted
from alzflow.steps.verdicts import read_verdicts


def run(index: Path, results: Path, qc: Overrides, scope: Scope) -> None:
    write_accepted(*read_verdicts(index, results, qc, scope), index.parent)
