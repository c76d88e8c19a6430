"""The metrics of one fold. All but AUC come from a single confusion matrix."""

from collections.abc import Sequence

import numpy as np

METRICS = (
    "auc",
    "balanced_accuracy",
    "accuracy",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "f1",
    "kappa",
)


def score_columns(classes: Sequence[str]) -> dict[str, str]:
    """The classes that are scored against the rest, and the column that holds each score."""
    if len(classes) == 2:
        return {classes[0]: "score"}
    return {name: f"score_{name}" for name in classes}


def confusion(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Counts by true class (rows) and predicted class, both numbered from 0."""
    cells = np.bincount(truth * n_classes + predicted, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def fold_metrics(counts: np.ndarray, truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """`scores` has a column for class 0, the positive one, or for each of three or more classes.

    A ratio with nobody in its denominator is NaN, and is left out of a macro average.
    """
    scored = slice(scores.shape[1])
    total, hits = counts.sum(), np.diag(counts)
    actual, called = counts.sum(axis=1), counts.sum(axis=0)
    rejected = total - actual - called + hits
    accuracy, by_chance = hits.sum() / total, actual @ called / total**2
    return {
        "auc": float(np.mean([auc(truth == c, column) for c, column in enumerate(scores.T)])),
        "balanced_accuracy": _mean_ratio(hits, actual),
        "accuracy": float(accuracy),
        "sensitivity": _mean_ratio(hits[scored], actual[scored]),
        "specificity": _mean_ratio(rejected[scored], (total - actual)[scored]),
        "ppv": _mean_ratio(hits[scored], called[scored]),
        "npv": _mean_ratio(rejected[scored], (total - called)[scored]),
        "f1": _mean_ratio(2 * hits[scored], (actual + called)[scored]),
        "kappa": float((accuracy - by_chance) / (1 - by_chance)),
    }


def _mean_ratio(parts: np.ndarray, wholes: np.ndarray) -> float:
    defined = wholes > 0
    return float(np.mean(parts[defined] / wholes[defined])) if defined.any() else np.nan


def auc(positive: np.ndarray, scores: np.ndarray) -> float:
    others = np.sort(scores[~positive])
    below = np.searchsorted(others, scores[positive], "left")
    not_above = np.searchsorted(others, scores[positive], "right")
    return float(np.mean(below + not_above) / 2 / len(others))
