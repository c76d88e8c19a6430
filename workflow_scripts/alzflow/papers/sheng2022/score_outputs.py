"""The scores: Tables 2, 3, 5 and S2, and Figure 2."""

from collections.abc import Sequence
from typing import get_args

from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import SOURCE_TITLES, Axes, Chart, Marks, Source, Table
from alzflow.papers.score_table import Line, score_table
from alzflow.papers.sheng2022 import names

# The paper's classes are of one size. In other cohorts, accuracy alone can mislead.
COMPARED_BY = ("accuracy", "auc")
SELECTIONS = {
    names.PROPOSED: "Joint",
    names.LR_RFE: "LR-RFE",
    names.KERNEL_PCA: "Kernel PCA",
}


def classifier_table(comparisons: Sequence[Comparison]) -> Table:
    features = comparisons[0].features
    others = {"KNN": names.KNN, "Tree": names.TREE, "Ensemble": names.ENSEMBLE}
    lines = [
        Line("SVM", features, names.PROPOSED),
        *(Line(title, features, names.variant(name)) for title, name in others.items()),
    ]
    caption = f"Classifiers on the features that the joint selection keeps of {features}."
    return score_table("2", caption, "Classifier", lines, comparisons, COMPARED_BY)


def modality_table(comparisons: Sequence[Comparison]) -> Table:
    sets = names.feature_sets(comparisons[0].nested.blocks)
    lines = [Line(features, features, names.PROPOSED) for features in sets]
    caption = "The joint selection and a linear SVM, by modality."
    return score_table("3", caption, "Features", lines, comparisons, COMPARED_BY)


def headline_table(comparisons: Sequence[Comparison]) -> Table:
    features = comparisons[0].features
    caption = (
        "The proposed method in full: the paper's own rows of its Table 5, whose other rows quote "
        "other studies."
    )
    metrics = ("accuracy", "sensitivity", "specificity", "balanced_accuracy", "auc")
    lines = [Line(features, features, names.PROPOSED)]
    return score_table("5", caption, "Features", lines, comparisons, metrics)


def filter_table(comparisons: Sequence[Comparison]) -> Table:
    features = comparisons[0].features
    lines = [
        Line("Fisher score", features, names.PROPOSED),
        *(Line(title, features, names.variant(title)) for title in names.OTHER_FILTERS.values()),
    ]
    caption = (
        "The proposed method with each filter that thins out the SNPs; the paper compares them "
        "without giving figures. The F statistic is a multiple of the Fisher score, so those two "
        "keep the same SNPs."
    )
    return score_table("S2", caption, "SNP filter", lines, comparisons, COMPARED_BY)


def selection_figure(comparisons: Sequence[Comparison]) -> Chart:
    sets = names.feature_sets(comparisons[0].nested.blocks)
    if len(sets) == 1:
        endings = dict.fromkeys(sets, "")
    else:
        _, imaging, both = sets
        endings = {imaging: ", MRI", both: ", MRI + SNP"}
    rows = {
        title + ending: (features, model)
        for model, title in SELECTIONS.items()
        for features, ending in endings.items()
    }
    caption = (
        f"The joint selection against LR-RFE and kernel PCA, on {' and on '.join(endings)}, each "
        "with a linear SVM. Lines are 95% intervals, and the dotted one is the largest class's "
        "share. Printed values are from the paper's Table 3; none was read off its figure."
    )
    panels = [_selection_panel(each, rows) for each in comparisons]
    return Chart("2", caption, panels, row_inches=0.8 + 0.25 * len(rows))


def _selection_panel(each: Comparison, rows: dict[str, tuple[str, str]]) -> Axes:
    marks = []
    for source in get_args(Source):
        found = [each.score(source, *row, "accuracy") for row in rows.values()]
        values, intervals = zip(*found, strict=True)
        if any(value is not None for value in values):
            title = SOURCE_TITLES[source]
            marks.append(Marks("dots", title, list(rows), values, source, intervals))
    sizes = each.nested.counts.values()
    return Axes(
        each.task.name,
        "",
        "Accuracy (%)",
        marks,
        reference=100 * max(sizes) / sum(sizes),
        y_limits=(0, 103),
        horizontal=True,
    )
