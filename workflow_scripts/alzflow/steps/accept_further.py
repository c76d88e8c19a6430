"""Settle which PET scans or longitudinal volumes are used, or stop if too many failed."""

from pathlib import Path

from alzflow.cohort.scope import LONGITUDINAL, T1, Scope, keys
from alzflow.cohort.verdicts import Overrides
from alzflow.cohort.views import write_accepted_scans
from alzflow.steps.verdicts import read_verdicts


def run(index: Path, results: Path, qc: Overrides, scope: Scope, output: Path) -> None:
    (chain,) = scope.keys() - {T1}
    _, verdicts = read_verdicts(index, results, qc, scope)
    baselines = {key for key in keys(scope, LONGITUDINAL) if key[1] == 0}
    used = [v for v in verdicts if v.chain == chain or v.scan.key in baselines]
    write_accepted_scans(sorted(used, key=lambda verdict: verdict.scan.key), chain, output)
