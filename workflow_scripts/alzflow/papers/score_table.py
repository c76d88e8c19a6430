"""A table of scores as printed, under the published protocol and nested."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from alzflow.papers.cells import with_interval
from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import METRIC_TITLES, SOURCE_TITLES, Table

# With three classes, the other metrics are means over the classes and say little.
OF_SEVERAL_CLASSES = ("accuracy", "balanced_accuracy", "auc", "kappa")


class Line(NamedTuple):
    title: str
    features: str
    model: str


def shown_metrics(each: Comparison, metrics: Sequence[str]) -> list[str]:
    return [m for m in metrics if len(each.task.classes) == 2 or m in OF_SEVERAL_CLASSES]


def score_table(
    number: str,
    caption: str,
    heading: str,
    lines: Sequence[Line],
    comparisons: Sequence[Comparison],
    metrics: Sequence[str],
    printed: Callable[[Comparison, str, str], dict[str, float]] = Comparison.printed_scores,
) -> Table:
    """A row for each task, line and metric. `heading` names the column of the lines' titles."""
    rows = []
    for each in comparisons:
        for title, features, model in lines:
            in_paper = printed(each, features, model)
            for metric in shown_metrics(each, metrics):
                measured = (
                    with_interval(each.results.estimate(fit, features, model, metric))
                    for fit in (each.published, each.nested)
                )
                own = f"{in_paper[metric]:g}" if metric in in_paper else None
                rows.append([each.task.name, title, METRIC_TITLES[metric], own, *measured])
    design = next((f" ({c.nested.design})" for c in comparisons if c.nested.design), "")
    caption += (
        " Values are percentages, with 95% intervals; the first class of a pair is positive. "
        f"Nested{design} is the result. "
        "The published protocol is our reading of the paper, and can be optimistic. "
        "Printed values are the paper's, on its own participants, where it has the same task."
    )
    if absent := comparisons[0].nested.absent_blocks:
        caption += f" Absent from this cohort: {', '.join(absent)}."
    return Table(number, caption, ["Task", heading, "Metric", *SOURCE_TITLES.values()], rows, 3)
