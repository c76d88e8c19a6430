"""Write the cohort's tables for people to read."""

from pathlib import Path

from alzflow.cohort.verdicts import Overrides
from alzflow.cohort.views import write_views
from alzflow.steps.verdicts import read_verdicts


def run(index: Path, results: Path, qc: Overrides) -> None:
    write_views(*read_verdicts(index, results, qc), index.parent)
