"""From held-out predictions to metrics with intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from alzflow.evaluation.intervals import OF_ONE_CLASS, interval, people_behind
from alzflow.evaluation.metrics import METRICS, confusion, fold_metrics, score_columns


def score(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """One model's `metric`, `value`, `ci_low`, `ci_high` and `n`. Folds are never pooled."""
    by_fold = metrics_by_fold(predictions, classes)
    folds = predictions["fold"].nunique()
    n = predictions["participant"].nunique()
    people = people_by_metric(predictions, classes)
    # With three classes, every metric is a mean over all of them.
    of_one_class = OF_ONE_CLASS if len(classes) == 2 else ()
    estimates = [
        _estimate(metric, by_fold[metric].to_numpy(), folds, people[metric], metric in of_one_class)
        for metric in METRICS
    ]
    table = pd.DataFrame(estimates, columns=["value", "ci_low", "ci_high"])
    table.insert(0, "metric", METRICS)
    return table.assign(n=n)


def metrics_by_fold(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """One model's metrics, with a row for each repeat and fold, in order."""
    truth, predicted = _numbered(predictions, classes)
    scores = predictions[list(score_columns(classes).values())].to_numpy(float)
    return pd.DataFrame(
        fold_metrics(
            confusion(truth[rows], predicted[rows], len(classes)), truth[rows], scores[rows]
        )
        for _, rows in sorted(predictions.groupby(["repeat", "fold"]).indices.items())
    )


def people_by_metric(predictions: pd.DataFrame, classes: Sequence[str]) -> dict[str, float]:
    """Repeats show the same people again, so they add nothing to the count."""
    counts = confusion(*_numbered(predictions, classes), len(classes))
    return people_behind(counts / predictions["repeat"].nunique())


def _numbered(predictions: pd.DataFrame, classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    number = pd.Index(classes).get_indexer
    return number(predictions["truth"]), number(predictions["predicted"])


def _estimate(
    metric: str, values: np.ndarray, folds: int, people: float, of_one_class: bool
) -> tuple[float, float, float]:
    values = values[~np.isnan(values)]
    if len(values) == 0:
        return np.nan, np.nan, np.nan
    if metric == "kappa":  # runs from -1 to 1
        low, high = interval((values + 1) / 2, folds, people)
        return values.mean(), 2 * low - 1, 2 * high - 1
    return values.mean(), *interval(values, folds, people, of_one_class)
