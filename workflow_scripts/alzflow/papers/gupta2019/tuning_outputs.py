"""Table 3 and Figure 4: what the searches chose, and how the inner score depends on the grid."""

from collections.abc import Mapping, Sequence
from math import ceil, log10
from statistics import median_low
from typing import Any

from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import SOURCE_TITLES, Axes, Chart, Marks, Table
from alzflow.papers.stored import Fit

CHOSEN = {"c": "C", "gamma": "Gamma", "rank": "Rank", "weight": "Weight", "score": "Best CV score"}
INNER_SCORES = {"published": "Inner accuracy (%)", "nested": "Inner balanced accuracy (%)"}
TASKS_DRAWN = 2
MOST_CURVES = 5


def tuning_table(comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for each in comparisons:
        if printed := _printed(each):
            cells = (str(printed[key]) if key in printed else None for key in CHOSEN)
            rows.append([each.task.name, SOURCE_TITLES["printed"], *cells])
        for fit in each.fits:
            ranges = (_range([fold[key] for fold in fit.details["choices"]]) for key in CHOSEN)
            rows.append([each.task.name, SOURCE_TITLES[fit.protocol], *ranges])
    caption = (
        f"What the search chose on {comparisons[0].features}: the median and range over the "
        "splits or folds. Weight is that of the embedded blocks. The best CV score is accuracy "
        "in the inner folds, balanced under nested. As the best of many it is optimistic, and is "
        "no result."
    )
    return Table("3", caption, ["Task", "Source", *CHOSEN.values()], rows, stubs=2)


def tuning_figure(comparisons: Sequence[Comparison]) -> Chart:
    caption = (
        f"The inner folds' score by gamma and C, on {comparisons[0].features}, at the rank and "
        "weight that each split or fold chose, and averaged over them. The dotted line is what "
        "always naming the largest class scores. Equal curves hide one another."
    )
    panels = [_panel(each, fit) for each in comparisons[:TASKS_DRAWN] for fit in each.fits]
    return Chart("4", caption, panels, share_y=True)


def _panel(each: Comparison, fit: Fit) -> Axes:
    cs, x = fit.details["c"], [log10(gamma) for gamma in fit.details["gamma"]]
    marks = [
        Marks(
            "line" if len(x) > 1 else "dots",
            f"C = {cs[at]:g}",
            x,
            [100 * by_c[at] for by_c in fit.details["inner_scores"]],
            colour,
        )
        for colour, at in enumerate(range(0, len(cs), ceil(len(cs) / MOST_CURVES)))
    ]
    # The printed score is an accuracy, and nested's a balanced one.
    if fit is each.published and (printed := _printed(each)):
        point = [log10(printed["gamma"])], [100 * printed["score"]]
        marks.append(Marks("dots", "Printed best", *point, "printed"))
    title = f"{each.task.name}, {SOURCE_TITLES[fit.protocol].lower()}"
    sizes = fit.counts.values()
    chance = max(sizes) / sum(sizes) if fit is each.published else 1 / len(sizes)
    return Axes(title, "log10 gamma", INNER_SCORES[fit.protocol], marks, 100 * chance)


def _printed(each: Comparison) -> Mapping[str, Any] | None:
    if not each.printed_scores(each.features, each.model):
        return None
    return each.results.printed["tuning"][each.task.name]


def _range(values: Sequence[float]) -> str:
    middle, low, high = (f"{pick(values):.3g}" for pick in (median_low, min, max))
    return middle if low == high else f"{middle} ({low} to {high})"
