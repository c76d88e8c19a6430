"""The jobs among which a fit's outer folds are shared out, with `--set-scatter fit=N`."""

from pathlib import Path
from typing import Any

from alzflow.papers.registry import PAPERS, folds_and_repeats
from alzflow.workflow import paths
from alzflow.workflow.invocation import Untracked
from alzflow.workflow.launcher import STATE
from alzflow.workflow.study import Study

_FOLDER = STATE / "shares"
SHARE = _FOLDER / "{paper}" / "{task}_{protocol}_{share}.pickle"


class Shares:
    def __init__(self, workflow: Any, study: Study) -> None:
        self._workflow, self._study = workflow, study
        self._most = workflow.resource_settings.overwrite_scatter.get("fit", 1)

    def files(self, wildcards: Any) -> list[Path]:
        """None, where the fit runs its own folds."""
        folds, repeats = folds_and_repeats(wildcards.paper, self._study.settings["evaluation"])
        count = min(self._most, folds * repeats)
        if count < 2 or wildcards.protocol not in PAPERS[wildcards.paper].split:
            return []
        _leave_out_of_records(self._workflow.persistence)
        numbers = range(1, count + 1)
        return [paths.fill(SHARE, share=f"{n}-of-{count}", **wildcards) for n in numbers]

    def argument(self, wildcards: Any) -> Untracked:
        return Untracked(self.files(wildcards))

    def threads(self, wildcards: Any) -> int:
        """Gathering takes one."""
        return 1 if self.files(wildcards) else self._study.fit_threads(wildcards)


def _leave_out_of_records(persistence: Any) -> None:
    """Snakemake reruns a job whose list of inputs has changed, but any split gives the same fit."""
    listed = type(persistence)._input
    persistence._input = lambda job: [
        path for path in listed(persistence, job) if not path.startswith(str(_FOLDER))
    ]
