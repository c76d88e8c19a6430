"""One task's three sources of numbers: the printed paper, and both protocols."""

from dataclasses import dataclass
from typing import Any

from alzflow.evaluation.tasks import Task
from alzflow.papers.exhibits import Results
from alzflow.papers.stored import Fit
from alzflow.papers.xiao2017 import names

PRINTED_METRICS = ("accuracy", "sensitivity", "specificity", "ppv", "npv")


@dataclass(frozen=True)
class Comparison:
    published: Fit
    nested: Fit
    results: Results

    @property
    def task(self) -> Task:
        return self.nested.task

    @property
    def features(self) -> str:
        return self.nested.headline["features"]

    @property
    def printed_selection(self) -> dict[str, Any] | None:
        if self.features != names.OWN_FEATURES:
            return None
        return self.results.printed["selection"].get(self.task.name)

    def printed_score(self, features: str, model: str, metric: str) -> float | None:
        """In percent, if the paper has this very task, features, model and metric."""
        scores = self.results.printed["scores"].get(self.task.name, {})
        values = scores.get(features, {}).get(model, [])
        return dict(zip(PRINTED_METRICS, values, strict=False)).get(metric)
