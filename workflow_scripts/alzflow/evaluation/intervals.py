"""95% intervals for a mean over cross-validation folds."""

import numpy as np
from scipy.special import ndtri, stdtrit

QUANTILE = 0.975
# A fitted threshold trades one class against the other, so these vary more between folds than
# between cohorts. Student's quantile on top of that would cover the truth almost always.
OF_ONE_CLASS = ("sensitivity", "specificity", "ppv", "npv", "f1")


def interval(
    values: np.ndarray, folds: int, people: float, of_one_class: bool = False
) -> tuple[float, float]:
    """The interval of a metric between 0 and 1, from its value in each fold of every repeat.

    It is the Nadeau-Bengio interval, widened to contain Wilson's for a proportion of so many
    `people`. Folds that agree, as they do near a perfect score, do not prove certainty.
    """
    mean = float(values.mean())
    low, high = wilson(mean, people)
    if folds > 1 and len(values) > 1:
        quantile = ndtri(QUANTILE) if of_one_class else stdtrit(folds - 1, QUANTILE)
        margin = float(quantile * np.sqrt(corrected_variance(values, folds)))
        low, high = min(low, mean - margin), max(high, mean + margin)
    return max(min(low, mean), 0.0), min(max(high, mean), 1.0)


def corrected_variance(values: np.ndarray, folds: int) -> float:
    """Nadeau and Bengio's variance of a mean over folds, whose training sets overlap."""
    return float(values.var(ddof=1) * (1 / len(values) + 1 / (folds - 1)))


def people_behind(counts: np.ndarray) -> dict[str, float]:
    """How many people each metric rests on, given the confusion matrix of one repeat."""
    total, actual, called = counts.sum(), counts.sum(axis=1), counts.sum(axis=0)
    scored = slice(1 if len(counts) == 2 else None)
    balanced = _in_mean_of(actual)
    return {
        "auc": balanced,
        "balanced_accuracy": balanced,
        "accuracy": total,
        "sensitivity": _in_mean_of(actual[scored]),
        "specificity": min(total, _in_mean_of((total - actual)[scored])),
        "ppv": _in_mean_of(called[scored]),
        "npv": min(total, _in_mean_of((total - called)[scored])),
        "f1": min(total, _in_mean_of((actual + called - np.diag(counts))[scored])),
        "kappa": balanced,
    }


def _in_mean_of(sizes: np.ndarray) -> float:
    """The size of one group whose proportion is as precise as the mean over these groups."""
    sizes = sizes[sizes > 0]
    return float(len(sizes) ** 2 / np.sum(1 / sizes)) if len(sizes) else 0.0


def wilson(proportion: float, people: float) -> tuple[float, float]:
    spread = float(ndtri(QUANTILE)) ** 2 / people
    centre = proportion + spread / 2
    margin = (spread * proportion * (1 - proportion) + spread**2 / 4) ** 0.5
    return (centre - margin) / (1 + spread), (centre + margin) / (1 + spread)
