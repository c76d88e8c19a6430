"""Write the cohort's tables for people to read."""

from pathlib import Path

from alzflow.cohort.scope import Scope
from alzflow.cohort.verdicts import Overrides
from alzflow.cohort.views import write_views
from alzflow.files import write_text
from alzflow.steps.verdicts import read_verdicts


def run(index: Path, results: Path, qc: Overrides, scope: Scope) -> None:
    cohort, verdicts = read_verdicts(index, results, qc, scope)
    write_views(cohort, verdicts, index.parent)
    notice = results / "SIMULATED.txt"
    if cohort.simulated:
        write_text(notice, "Everything in this folder was made from simulated data.\n")
    else:
        notice.unlink(missing_ok=True)
