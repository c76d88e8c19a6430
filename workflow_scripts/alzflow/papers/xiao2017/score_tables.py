"""Tables 9 and 10: the scores by feature type and by method."""

from collections.abc import Sequence

from alzflow.papers.comparison import Comparison
from alzflow.papers.exhibits import Table
from alzflow.papers.score_table import Line, score_table
from alzflow.papers.xiao2017 import names

METRICS = ("accuracy", "sensitivity", "specificity", "ppv", "npv", "auc")
METHOD_TITLES = {
    names.PLAIN: "No selection",
    names.PCA: "PCA",
    names.MULTIKERNEL: "Multikernel SVM",
    names.PROPOSED: "Proposed",
    names.TEST_PART: "Proposed, 3:1 test part",
}


def feature_table(comparisons: Sequence[Comparison]) -> Table:
    sets = dict.fromkeys([*comparisons[0].nested.blocks, comparisons[0].features])
    lines = [Line(features, features, names.PLAIN) for features in sets]
    caption = "Scores of a Gaussian SVM on each type of feature, with no selection."
    return score_table("9", caption, "Features", lines, comparisons, METRICS)


def method_table(comparisons: Sequence[Comparison]) -> Table:
    features = comparisons[0].features
    lines = [Line(title, features, model) for model, title in METHOD_TITLES.items()]
    caption = (
        f"Scores of covariance-guided SVM-RFE (proposed) and its comparators, on {features}. "
        "The 3:1 test part is the quarter of the people that helped to choose the subset."
    )
    return score_table("10", caption, "Method", lines, comparisons, METRICS)
