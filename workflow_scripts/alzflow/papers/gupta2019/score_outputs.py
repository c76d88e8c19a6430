"""Tables 4 and S1, and Figures 5 to 7: each block alone, beside all of them combined."""

from collections.abc import Sequence

import pandas as pd

from alzflow.evaluation.scoring import metrics_by_fold
from alzflow.papers.cells import mean_and_sd
from alzflow.papers.comparison import Comparison
from alzflow.papers.curves import mean_roc
from alzflow.papers.exhibits import METRIC_TITLES, SOURCE_TITLES, Axes, Chart, Marks, Table
from alzflow.papers.score_table import Line, score_table

METRICS = ("auc", "accuracy", "sensitivity", "specificity", "ppv", "f1", "kappa")
SPREAD_METRICS = ("auc", "accuracy")
CHANCE = {"auc": 50, "kappa": 0}
COMBINED_COLOUR = 4
BLOCK_COLOURS = (0, 1, 2, 3, 5, 6)


def feature_table(comparisons: Sequence[Comparison]) -> Table:
    caption = (
        f"Scores of the {comparisons[0].model} on each set of features. PPV is precision. The "
        "paper names no positive class, so its sensitivity may be our specificity, and its PPV "
        "and F1 may be of the other class."
    )
    return score_table("4", caption, "Features", list(_sets(comparisons)), comparisons, METRICS)


def feature_figure(
    number: str, subject: str, metrics: Sequence[str], comparisons: Sequence[Comparison]
) -> Chart:
    """A row of panels for each source that has a value, and a column for each metric."""
    panels = [
        _by_task(comparisons, source, metric) for source in SOURCE_TITLES for metric in metrics
    ]
    filled = [p for p in panels if any(y is not None for marks in p.marks for y in marks.y)]
    caption = (
        f"{subject} of each set of features, with 95% intervals. A dotted line is chance. Only "
        "the paper's own sets have a printed value. Nested is the result."
    )
    return Chart(number, caption, filled, columns=len(metrics), row_inches=2.4, share_y=True)


def roc_figure(number: str, protocol: str, pairs: Sequence[Comparison]) -> Chart:
    panels = []
    for each in pairs:
        fit = getattr(each, protocol)
        marks = [
            Marks(
                "line" if line.features == each.features else "dashed",
                line.title,
                *mean_roc(fit, line.features, line.model),
                colour,
            )
            for line, colour in _sets(pairs).items()
        ]
        auc, _ = each.score(protocol, each.features, each.model, "auc")
        title = f"{each.task.name}\nAUC {auc:.1f}"
        if printed := each.printed_scores(each.features, each.model):
            title += f", printed {printed['auc']}"
        panels.append(Axes(title, "False positive rate", "True positive rate", marks, "diagonal"))
    caption = (
        f"ROC curves under the {protocol} protocol, averaged over the held-out parts. The titles "
        f"give the AUC of {pairs[0].features}, in percent; Table 4 has the others."
    )
    return Chart(number, caption, panels, columns=3)


def spread_table(comparisons: Sequence[Comparison]) -> Table:
    rows = []
    for each in comparisons:
        held_out = pd.DataFrame(each.published.predictions)
        for line in _sets(comparisons):
            # Each random split is a repeat of one fold.
            scores = metrics_by_fold(
                held_out[held_out["features"] == line.features], each.task.classes
            )
            cells = []
            for metric in SPREAD_METRICS:
                values = 100 * scores[metric]
                cells += [mean_and_sd(values), f"{values.min():.1f} to {values.max():.1f}"]
            rows.append([each.task.name, line.title, *cells])
    caption = (
        "Scores over the random splits of the published protocol, in percent: the mean ± standard "
        "deviation, and the range."
    )
    headings = [METRIC_TITLES[m] + kind for m in SPREAD_METRICS for kind in ("", " range")]
    return Table("S1", caption, ["Task", "Features", *headings], rows, stubs=2)


def _sets(comparisons: Sequence[Comparison]) -> dict[Line, int]:
    """The sets of features, which all tasks share, with their colours."""
    first = comparisons[0]
    sets = {
        Line(block, block, first.model): BLOCK_COLOURS[at % len(BLOCK_COLOURS)]
        for at, block in enumerate(first.nested.blocks)
    }
    if len(sets) > 1:
        sets[Line("Combined", first.features, first.model)] = COMBINED_COLOUR
    return sets


def _by_task(comparisons: Sequence[Comparison], source: str, metric: str) -> Axes:
    tasks, marks = [each.task.name for each in comparisons], []
    for line, colour in _sets(comparisons).items():
        found = [each.score(source, line.features, line.model, metric) for each in comparisons]
        values, intervals = zip(*found, strict=True)
        marks.append(Marks("dots", line.title, tasks, values, colour, intervals))
    label, limits = f"{METRIC_TITLES[metric]} (%)", (-0.5, len(tasks) - 0.5)
    return Axes(SOURCE_TITLES[source], "", label, marks, CHANCE.get(metric), x_limits=limits)
