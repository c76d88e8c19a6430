"""Tables 5 to 8 and Figures 6 to 9: the choice of K and of the subset's size."""

import numpy as np

from alzflow.papers.cells import estimate, with_interval
from alzflow.papers.exhibits import SOURCE_TITLES, Curve, CurveFigure, Panel, Point, Table
from alzflow.papers.xiao2017 import names
from alzflow.papers.xiao2017.comparison import Comparison

PARTS = ("training", "test")


def selection_table(each: Comparison, number: str) -> Table:
    published, printed = each.published.details, each.printed_selection
    chosen = [choice["k"] for choice in each.nested.details["choices"]]
    rows = []
    for row, k in enumerate(published["k"]):
        best = published["best_size_by_k"][row]
        nested = estimate(
            each.results.metrics, each.nested, each.features, names.with_k(k), "accuracy"
        )
        rows.append(
            [
                str(k),
                *(
                    f"{printed[part][k]:.1f}" if printed and k < len(printed[part]) else None
                    for part in PARTS
                ),
                *(f"{100 * published[part][row][best]:.1f}" for part in PARTS),
                str(published["sizes"][best]),
                with_interval(nested),
                f"{chosen.count(k)} of {len(chosen)}",
            ]
        )
    columns = [
        "K",
        *(f"Printed, {part}" for part in PARTS),
        *(f"Published protocol, {part}" for part in (*PARTS, "features")),
        "Nested, held out",
        "Nested, folds choosing K",
    ]
    caption = (
        f"Accuracy (%) by K, the number of weakly covarying features added with each ranked "
        f"one, for {each.task.name}. The published protocol shows both parts of its 3:1 split, "
        "at the subset size that suits the two best. Nested chooses the size inside each "
        "training fold, and has 95% intervals."
    )
    return Table(number, caption, columns, rows)


def selection_figure(each: Comparison, number: str) -> CurveFigure:
    caption = (
        f"Accuracy as features are added, for {each.task.name}. (a) The published protocol, "
        "whose features and ranking come from everyone: leave-one-out accuracy of the linear "
        "SVM on the training part, and accuracy of the tuned Gaussian SVM on the test part. "
        "(b) Nested: balanced accuracy of the linear SVM at each fold's own K, averaged over the "
        "outer folds. The point is the final classifier, at the median size chosen, with its "
        "95% interval. The dotted line is chance."
    )
    panels = [_published_panel(each), _nested_panel(each)]
    return CurveFigure(number, caption, "Number of features", 100 / len(each.task.classes), panels)


def _published_panel(each: Comparison) -> Panel:
    details = each.published.details
    row, sizes = details["best_k"], details["sizes"]
    best = details["best_size_by_k"][row]
    training, test = ([100 * value for value in details[part][row]] for part in PARTS)
    curves = [
        Curve("Training part", "published", sizes, training, dashed=True),
        Curve("Test part", "published", sizes, test),
    ]
    points = [Point(f"Chosen subset ({sizes[best]})", "published", sizes[best], test[best])]
    if printed := each.printed_selection:
        label = f"Printed test score (K = {printed['k']})"
        points.append(Point(label, "printed", printed["size"], printed["test"][printed["k"]]))
    title = f"{SOURCE_TITLES['published']}, K = {details['k'][row]}"
    return Panel(title, "Accuracy (%)", curves, points)


def _nested_panel(each: Comparison) -> Panel:
    sizes, choices = each.nested.details["sizes"], each.nested.details["choices"]
    inner, outer = (
        (100 * np.mean([choice[part] for choice in choices], axis=0)).tolist()
        for part in ("inner", "outer")
    )
    curves = [
        Curve("Inner folds", "nested", sizes, inner, dashed=True),
        Curve("Held-out people", "nested", sizes, outer),
    ]
    found = estimate(
        each.results.metrics, each.nested, each.features, names.PROPOSED, "balanced_accuracy"
    )
    assert found
    size = float(np.median([choice["size"] for choice in choices]))
    result = Point("Final classifier", "nested", size, found[0], found[1:])
    return Panel(SOURCE_TITLES["nested"], "Balanced accuracy (%)", curves, [result])
