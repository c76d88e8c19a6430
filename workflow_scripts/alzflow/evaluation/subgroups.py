"""Results by sex, age band, site and field strength, with no cell that shows one person."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from alzflow.evaluation.intervals import interval
from alzflow.evaluation.metrics import auc, score_columns
from alzflow.evaluation.scoring import people_by_metric

MIN_PER_CLASS = 5
REST = "the rest"
FACTORS = ("sex", "age band", "site", "field strength")
COLUMNS = ["factor", "level", "metric", "value", "ci_low", "ci_high", "n"]
_AGE_BANDS = {"under 65": -np.inf, "65 to 74": 65, "75 to 84": 75, "85 and over": 85}


def factor_levels(people: pd.DataFrame) -> pd.DataFrame:
    """Each person's level of each factor, or a missing value. `people` are baseline visits."""
    known = people.reindex(columns=["sex", "age", "site", "field_strength"])
    edges = [*_AGE_BANDS.values(), np.inf]
    bands = pd.cut(known["age"].astype(float), edges, right=False, labels=list(_AGE_BANDS))
    strengths = known["field_strength"].map("{:g} T".format, na_action="ignore")
    return pd.concat([known["sex"], bands, known["site"], strengths], axis=1, keys=FACTORS)


def shown_groups(levels: pd.Series, labels: pd.Series) -> dict[str, pd.Index]:
    """The people of each level that has enough of every class, and of the rest together.

    The rest must be large enough too, or taking the others from the total would show it.
    Empty unless two groups remain.
    """
    counts = pd.crosstab(levels, labels).reindex(columns=labels.unique(), fill_value=0)
    large = counts[counts.min(axis=1) >= MIN_PER_CLASS]
    while True:
        rest = labels.value_counts() - large.sum()
        if large.empty or rest.sum() == 0 or rest.min() >= MIN_PER_CLASS:
            break
        large = large.drop(large.sum(axis=1).idxmin())
    groups = {str(level): levels.index[levels == level] for level in large.index}
    if rest.sum():
        name = REST if REST not in groups else f"{REST} (pooled)"
        groups[name] = levels.index[~levels.isin(large.index)]
    return groups if len(groups) > 1 else {}


def subgroup_scores(
    predictions: pd.DataFrame, people: pd.DataFrame, classes: Sequence[str]
) -> pd.DataFrame:
    """One model's AUC and balanced accuracy in each group, with Wilson's intervals."""
    labels = predictions.groupby("participant")["truth"].first()
    rows = [
        (factor, level, *scores, len(members))
        for factor, levels in factor_levels(people.loc[labels.index]).items()
        for level, members in shown_groups(levels, labels).items()
        for scores in _scores(predictions[predictions["participant"].isin(members)], classes)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _scores(rows: pd.DataFrame, classes: Sequence[str]) -> Iterator[tuple]:
    right = (rows["predicted"] == rows["truth"]).groupby(rows["truth"]).mean()
    areas = [_within_folds(rows, *scored) for scored in score_columns(classes).items()]
    behind = people_by_metric(rows, classes)
    for metric, value in {"auc": np.mean(areas), "balanced_accuracy": right.mean()}.items():
        yield metric, value, *interval(np.array([value]), 1, behind[metric])


def _within_folds(rows: pd.DataFrame, name: str, column: str) -> float:
    """The AUC over the pairs of people whom one model scored."""
    positive, scores = (rows["truth"] == name).to_numpy(), rows[column].to_numpy(float)
    ordered = total = 0.0
    for fold in rows.groupby(["repeat", "fold"]).indices.values():
        if pairs := positive[fold].sum() * (~positive[fold]).sum():
            ordered, total = ordered + pairs * auc(positive[fold], scores[fold]), total + pairs
    return ordered / total if total else np.nan
