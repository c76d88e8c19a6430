"""Write the page with every scan's picture and quality measures."""

from pathlib import Path

from alzflow.cohort.scope import Scope
from alzflow.cohort.verdicts import Overrides
from alzflow.report.qc_page import write_qc_page
from alzflow.steps.verdicts import read_verdicts


def run(index: Path, results: Path, qc: Overrides, scope: Scope) -> None:
    write_qc_page(*read_verdicts(index, results, qc, scope), results)
