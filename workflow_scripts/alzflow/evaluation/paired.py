"""Differences between methods that were scored on the same people and folds."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from alzflow.evaluation.intervals import QUANTILE, corrected_variance
from alzflow.evaluation.scoring import metrics_by_fold, people_by_metric

TESTED = ("auc", "balanced_accuracy")
COLUMNS = ["metric", "model", "other", "difference", "ci_low", "ci_high", "p", "p_holm"]


def paired_differences(
    by_model: Mapping[str, pd.DataFrame], classes: Sequence[str]
) -> pd.DataFrame:
    """Every pair of models, the earlier less the later. Each metric's pairs are one family."""
    if len(by_model) < 2:
        return pd.DataFrame(columns=COLUMNS)
    first, *others = by_model.values()
    if any(_held_out(rows) != _held_out(first) for rows in others):
        raise ValueError("Models that are compared must share their people and folds.")
    folds, people = first["fold"].nunique(), people_by_metric(first, classes)
    values = {model: metrics_by_fold(rows, classes) for model, rows in by_model.items()}
    gaps = {(one, other): values[one] - values[other] for one, other in combinations(values, 2)}
    table = pd.DataFrame(
        [
            (metric, *pair, *corrected_test(gap[metric].to_numpy(), folds, people[metric]))
            for metric in TESTED
            for pair, gap in gaps.items()
        ],
        columns=COLUMNS[:-1],
    )
    return table.assign(p_holm=table.groupby("metric")["p"].transform(holm))


def corrected_test(gaps: np.ndarray, folds: int, people: float) -> tuple[float, ...]:
    """The mean gap, the ends of its 95% interval, and the corrected resampled t-test's p-value.

    The degrees of freedom do not grow with the repeats: in simulation, a test in which they do
    rejects a tenth of true hypotheses.
    """
    mean = float(gaps.mean())
    # Folds that agree do not prove certainty. A gap between two proportions rests on at least so
    # many people on whom the methods differ, and one more is allowed for.
    least = (abs(mean) * (1 - abs(mean)) + 1 / people) / people
    error = max(corrected_variance(gaps, folds), least) ** 0.5
    margin = float(stdtrit(folds - 1, QUANTILE)) * error
    p = 2 * float(stdtr(folds - 1, -abs(mean) / error))
    return mean, max(mean - margin, -1), min(mean + margin, 1), p


def holm(p: Sequence[float]) -> np.ndarray:
    """Adjusted p-values, which hold the chance of any false rejection under any dependence."""
    raw = np.asarray(p)
    order = np.argsort(raw)
    adjusted = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return adjusted.clip(max=1)[np.argsort(order)]


def _held_out(rows: pd.DataFrame) -> set[tuple]:
    return set(zip(rows["repeat"], rows["fold"], rows["participant"], strict=True))
