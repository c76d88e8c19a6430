"""Tables 1, 9 and 10: the people, and the scores by feature type and by method."""

from collections.abc import Sequence

from alzflow.papers.cells import estimate, mean_and_sd, with_interval
from alzflow.papers.exhibits import SOURCE_TITLES, Results, Table
from alzflow.papers.xiao2017 import names
from alzflow.papers.xiao2017.comparison import Comparison

METRIC_TITLES = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "auc": "AUC",
}
METHOD_TITLES = {
    names.PLAIN: "No selection",
    names.PCA: "PCA",
    names.MULTIKERNEL: "Multikernel SVM",
    names.PROPOSED: "Proposed",
    names.TEST_PART: "Proposed, 3:1 test part",
}


def people_table(results: Results) -> Table:
    analysed = results.people.loc[sorted({p for fit in results.fits for p in fit.participants})]
    mmse = [column for column in analysed if column.lower() == "mmse"]
    rows: list[list[str | None]] = []
    widest_first = sorted(results.fits, key=lambda fit: -len(fit.classes))
    for diagnosis in dict.fromkeys(name for fit in widest_first for name in fit.classes):
        group = analysed[analysed["diagnosis"] == diagnosis]
        male, female = ((group["sex"] == sex).sum() for sex in "MF")
        rows.append(
            [
                diagnosis,
                "This cohort",
                str(len(group)),
                f"{male} M, {female} F" if male + female else None,
                mean_and_sd(group["age"]),
                mean_and_sd(group[mmse[0]]) if mmse else None,
            ]
        )
        if printed := results.printed["people"].get(diagnosis):
            values = (str(printed[key]) for key in ("n", "sex", "age", "mmse"))
            rows.append([diagnosis, SOURCE_TITLES["printed"], *values])
    return Table(
        "1",
        "The participants at baseline. Age, in years, and MMSE are mean ± standard deviation.",
        ["Diagnosis", "Source", "People", "Sex", "Age", "MMSE"],
        rows,
        stubs=2,
    )


def feature_table(comparisons: Sequence[Comparison]) -> Table:
    sets = dict.fromkeys([*comparisons[0].nested.blocks, comparisons[0].features])
    lines = [(features, features, names.PLAIN) for features in sets]
    caption = "Scores of a Gaussian SVM on each type of feature, with no selection."
    return _score_table("9", caption, "Features", lines, comparisons)


def method_table(comparisons: Sequence[Comparison]) -> Table:
    features = comparisons[0].features
    lines = [(title, features, model) for model, title in METHOD_TITLES.items()]
    caption = (
        f"Scores of covariance-guided SVM-RFE (proposed) and its comparators, on {features}. "
        "The 3:1 test part is the quarter of the people that helped to choose the subset."
    )
    return _score_table("10", caption, "Method", lines, comparisons)


def _score_table(
    number: str,
    caption: str,
    heading: str,
    lines: Sequence[tuple[str, str, str]],
    comparisons: Sequence[Comparison],
) -> Table:
    rows = []
    for each in comparisons:
        metrics = METRIC_TITLES if len(each.task.classes) == 2 else ("accuracy", "auc")
        for title, features, model in lines:
            for metric in metrics:
                printed = each.printed_score(features, model, metric)
                measured = (
                    with_interval(estimate(each.results.metrics, fit, features, model, metric))
                    for fit in (each.published, each.nested)
                )
                stubs = each.task.name, title, METRIC_TITLES[metric]
                rows.append([*stubs, None if printed is None else f"{printed:.2f}", *measured])
    nested = comparisons[0].nested
    folds, repeats = nested.details["folds"], nested.details["repeats"]
    caption += (
        " Values are percentages, with 95% intervals; the first class of a pair is positive. "
        f"Nested ({repeats} \N{MULTIPLICATION SIGN} {folds} folds) is the result. "
        "The published protocol makes its choices on everyone, so its values can be optimistic. "
        "Printed values are the paper's, on its own participants, where it has the same task."
    )
    if nested.absent_blocks:
        caption += f" Absent from this cohort: {', '.join(nested.absent_blocks)}."
    return Table(number, caption, ["Task", heading, "Metric", *SOURCE_TITLES.values()], rows, 3)
