"""Figures 3 to 6, of one task."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import SOURCE_TITLES, Axes, Chart, Marks, Source
from alzflow.papers.sanchez2021.views import SetView, set_views

DRAWN_FEATURES = 15
LOWEST_RANK = 25
FITNESS = "Fitness (%)"
FITNESS_REMARK = (
    " Fitness is accuracy under the published protocol and balanced accuracy under nested. It is "
    "measured on the people who choose the features, so it is no estimate of performance."
)


def charts(comparison: Comparison, suffix: str) -> list[Chart]:
    views, task = set_views(comparison), comparison.task.name
    return [
        Chart(
            f"3{suffix}",
            f"{task}. Left: how often the leading features occur among the searches' winners; "
            "Table S2 lists more. Right: the ranks of one run's five most frequent features as "
            f"its searches accumulate, down to rank {LOWEST_RANK}.",
            [panel for view in views for panel in (_frequency(view), _stability(view))],
            row_inches=3.1,
        ),
        Chart(
            f"4{suffix}",
            f"{task}. The best fitness by generation, averaged over the searches; one that has "
            "stopped keeps its last value. The dotted line is the goal, and the band spans the "
            f"nested folds.{FITNESS_REMARK}",
            [_fitness(view) for view in views],
            columns=3,
            share_y=True,
        ),
        Chart(
            f"5{suffix}",
            f"{task}. Forward selection: the fitness of the features kept so far, as the ranked "
            f"ones are tried in turn. The band spans the nested folds.{FITNESS_REMARK}",
            [_forward(view) for view in views],
            columns=3,
            share_y=True,
        ),
        Chart(
            f"6{suffix}",
            f"{task}. The participants on the two best features: the first of the published "
            "protocol's model, and those that most nested folds chose. The next in rank completes "
            "a model of one. People with equal values share a dot.",
            [_people(view, source) for view in views for source in view.records],
            row_inches=2.6,
        ),
    ]


def _frequency(view: SetView) -> Axes:
    shares = {source: view.frequency(source) for source in view.records}
    both = sum(map(Counter, shares.values()), Counter[int]())
    leaders = [at for at, _ in both.most_common(DRAWN_FEATURES)]
    names = [view.feature(at) for at in leaders]
    marks = [
        Marks("bars", SOURCE_TITLES[source], names, [own.get(at, 0) for at in leaders], source)
        for source, own in shares.items()
    ]
    return Axes(view.title, "", "Winners with the feature (%)", marks, horizontal=True)


def _stability(view: SetView) -> Axes:
    source, record = next(iter(view.records.items()))
    run = record["selections"][0]
    marks = [
        Marks("line", view.feature(at), run["searches"], ranks, colour)
        for colour, (at, ranks) in enumerate(zip(run["ranked"], run["ranks"], strict=False))
    ]
    which = "published protocol" if source == "published" else "first nested fold"
    return Axes(
        f"{view.title}, {which}", "Searches", "Rank", marks, y_limits=(LOWEST_RANK + 0.5, 0.2)
    )


def _fitness(view: SetView) -> Axes:
    marks = [
        _mean_line(source, [each["fitness"] for each in record["selections"]])
        for source, record in view.records.items()
    ]
    return Axes(view.title, "Generation", FITNESS, marks, reference=100 * view.main["goal"])


def _forward(view: SetView) -> Axes:
    marks = [
        _mean_line(
            source, [np.maximum.accumulate(s["forward_scores"]) for s in record["selections"]]
        )
        for source, record in view.records.items()
    ]
    return Axes(view.title, "Ranked features tried", FITNESS, marks)


def _mean_line(source: Source, curves: Sequence[np.ndarray]) -> Marks:
    length = max(map(len, curves))
    values = 100 * np.array([np.pad(curve, (0, length - len(curve)), "edge") for curve in curves])
    band = list(zip(values.min(axis=0), values.max(axis=0), strict=True)) if len(curves) > 1 else []
    x, y = range(1, length + 1), values.mean(axis=0).tolist()
    return Marks("line" if length > 1 else "dots", SOURCE_TITLES[source], x, y, source, band)


def _people(view: SetView, source: Source) -> Axes:
    best = view.records[source]["best_two"]
    # With a single feature, it is on both axes.
    x_label, y_label = (view.feature(best["features"][at]) for at in (0, -1))
    largest_first = sorted(best["points"].items(), key=lambda entry: -len(entry[1]))
    colours = {name: colour for colour, name in enumerate(sorted(best["points"]))}
    marks = [
        Marks("dots", name, [p[0] for p in points], [p[-1] for p in points], colours[name])
        for name, points in largest_first
    ]
    return Axes(f"{view.title}, {SOURCE_TITLES[source].lower()}", x_label, y_label, marks)
