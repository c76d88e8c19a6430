"""Tables 5 to 8 and Figures 6 to 9: the choice of K and of the subset's size."""

from typing import Any

import numpy as np

from alzflow.papers.cells import with_interval
from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import SOURCE_TITLES, Axes, Chart, Marks, Table
from alzflow.papers.xiao2017 import names

PARTS = ("training", "test")


def selection_table(each: Comparison, number: str) -> Table:
    published, printed = each.published.details, _printed_selection(each)
    chosen = [choice["k"] for choice in each.nested.details["choices"]]
    rows = []
    for row, k in enumerate(published["k"]):
        best = published["best_size_by_k"][row]
        nested = each.results.estimate(each.nested, each.features, names.with_k(k), "accuracy")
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


def selection_figure(each: Comparison, number: str) -> Chart:
    caption = (
        f"Accuracy as features are added, for {each.task.name}. (a) The published protocol, "
        "whose features and ranking come from everyone: leave-one-out accuracy of the linear "
        "SVM on the training part, and accuracy of the tuned Gaussian SVM on the test part. "
        "(b) Nested: balanced accuracy of the linear SVM at each fold's own K, averaged over the "
        "outer folds. The point is the final classifier, at the median size chosen, with its "
        "95% interval. The dotted line is chance."
    )
    panels = [_published_panel(each), _nested_panel(each)]
    return Chart(number, caption, panels, share_y=True)


def _printed_selection(each: Comparison) -> dict[str, Any] | None:
    if each.features != names.OWN_FEATURES:
        return None
    return each.results.printed["selection"].get(each.task.name)


def _by_size(each: Comparison, title: str, score: str, marks: list[Marks]) -> Axes:
    chance = 100 / len(each.task.classes)
    return Axes(title, "Number of features", f"{score} (%)", marks, chance, log_x=True)


def _published_panel(each: Comparison) -> Axes:
    details = each.published.details
    row, sizes = details["best_k"], details["sizes"]
    best = details["best_size_by_k"][row]
    training, test = ([100 * value for value in details[part][row]] for part in PARTS)
    marks = [
        Marks("dashed", "Training part", sizes, training, "published"),
        Marks("line", "Test part", sizes, test, "published"),
        Marks("dots", f"Chosen subset ({sizes[best]})", [sizes[best]], [test[best]], "published"),
    ]
    if printed := _printed_selection(each):
        label, score = f"Printed test score (K = {printed['k']})", printed["test"][printed["k"]]
        marks.append(Marks("dots", label, [printed["size"]], [score], "printed"))
    title = f"{SOURCE_TITLES['published']}, K = {details['k'][row]}"
    return _by_size(each, title, "Accuracy", marks)


def _nested_panel(each: Comparison) -> Axes:
    sizes, choices = each.nested.details["sizes"], each.nested.details["choices"]
    inner, outer = (
        (100 * np.mean([choice[part] for choice in choices], axis=0)).tolist()
        for part in ("inner", "outer")
    )
    found = each.results.estimate(each.nested, each.features, names.PROPOSED, "balanced_accuracy")
    assert found
    size = float(np.median([choice["size"] for choice in choices]))
    marks = [
        Marks("dashed", "Inner folds", sizes, inner, "nested"),
        Marks("line", "Held-out people", sizes, outer, "nested"),
        Marks("dots", "Final classifier", [size], [found[0]], "nested", [found[1:]]),
    ]
    return _by_size(each, SOURCE_TITLES["nested"], "Balanced accuracy", marks)
