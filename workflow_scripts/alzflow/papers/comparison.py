"""One task's three sources of numbers: the printed paper, and both protocols.

A paper's printed scores are percentages, as `scores: {task: {features: {model: [...]}}}`, in the
order of its list `metrics`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from alzflow.evaluation.tasks import Task
from alzflow.papers.exhibits import SOURCE_TITLES, Results, Source
from alzflow.papers.stored import Fit


@dataclass(frozen=True)
class Comparison:
    """Where the protocols admit different people, one of them may have been skipped."""

    published: Fit
    nested: Fit
    results: Results

    @property
    def task(self) -> Task:
        return self.nested.task

    @property
    def ran(self) -> dict[Source, Fit]:
        """The protocols that were not skipped, nested last."""
        both: dict[Source, Fit] = {"published": self.published, "nested": self.nested}
        return {source: fit for source, fit in both.items() if not fit.skipped}

    @property
    def fits(self) -> list[Fit]:
        return list(self.ran.values())

    @property
    def in_paper(self) -> bool:
        return self.task.name in self.results.printed["scores"]

    @property
    def features(self) -> str:
        return self.fits[-1].headline["features"]

    @property
    def model(self) -> str:
        return self.fits[-1].headline["model"]

    def printed_scores(self, features: str, model: str) -> dict[str, float]:
        """By metric, in percent, if the paper has this very task, features and model."""
        printed = self.results.printed
        values = printed["scores"].get(self.task.name, {}).get(features, {}).get(model, [])
        pairs = zip(printed["metrics"], values, strict=False)
        return {metric: value for metric, value in pairs if value is not None}

    def score(
        self, source: str, features: str, model: str, metric: str
    ) -> tuple[float | None, tuple[float, float] | None]:
        """In percent, with its interval if it has one."""
        if source == "printed":
            return self.printed_scores(features, model).get(metric), None
        found = self.results.estimate(getattr(self, source), features, model, metric)
        return (found[0], found[1:]) if found else (None, None)


def compare_sources(results: Results) -> list[Comparison]:
    """The tasks that ran, in their order."""
    fits = {(fit.task, fit.protocol): fit for fit in results.fits}
    tasks = dict.fromkeys(fit.task for fit in results.fits if not fit.skipped)
    return [Comparison(fits[task, "published"], fits[task, "nested"], results) for task in tasks]


def printed_headlines(
    comparisons: Sequence[Comparison], features: str | None = None
) -> list[dict[str, Any]]:
    """`Outputs.printed`, of the headline model. Other `features` than its own need a caveat."""
    return [
        {"task": each.task.name, "metric": metric, "value": round(value / 100, 4)}
        for each in comparisons
        for metric, value in each.printed_scores(features or each.features, each.model).items()
    ]


def common_notes(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """Tasks that the paper lacks, absent blocks, who was left out, and what the fits noted."""
    if others := [each.task.name for each in comparisons if not each.in_paper]:
        own = ", ".join(comparisons[0].results.printed["scores"]) or "none"
        yield (
            f"The paper has no task {', '.join(others)}, so no printed score stands beside it. "
            f"Tasks are matched by name, and it printed scores for {own}."
        )
    if absent := comparisons[0].nested.absent_blocks:
        yield f"The cohort lacks these blocks: {', '.join(absent)}."
    for each in comparisons:
        same_people = each.published.left_out == each.nested.left_out
        for fit in each.fits:
            where = f"{each.task.name}, {SOURCE_TITLES[fit.protocol].lower()}"
            if fit.left_out and not (same_people and fit is not each.fits[0]):
                counts = Counter(fit.left_out.values()).items()
                losses = "; ".join(f"{count} left out ({reason})" for reason, count in counts)
                yield f"{each.task.name if same_people else where}: {losses}."
            if fit.notes:
                yield f"{where}: {' '.join(fit.notes)}"
