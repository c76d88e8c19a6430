"""Filters that rank columns one at a time, to thin out SNPs before a joint selection."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy
from sklearn.feature_selection import f_classif

GENOTYPES = 3
# Discrete columns often tie, and rounding error must not decide between them.
DECIMALS = 10


def fisher_score(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each column's scatter between classes over its scatter within them; 0 if it is constant."""
    members = np.eye(labels.max() + 1)[labels]
    sizes = members.sum(axis=0)
    shifted = features - features[0]
    means = members.T @ shifted / sizes[:, None]
    between = sizes @ np.square(means - shifted.mean(axis=0))
    within = np.square(shifted - means[labels]).sum(axis=0)
    # The floor gives all columns that are constant within classes the same, highest score.
    return between / np.maximum(within, 1e-12 * between + 1e-300)


def mutual_information(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """In nats, with each column's range cut into three levels, as a SNP's genotypes are."""
    return _Genotypes(features).information(labels)


def best_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """Highest first, and the earlier of equals."""
    return np.argsort(-scores.round(DECIMALS), kind="stable")[:count]


def mrmr(features: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Take, in turn, the column whose information on the labels most exceeds its mean
    information on those already taken."""
    genotypes = _Genotypes(features)
    relevance = genotypes.information(labels)
    redundancy = np.zeros_like(relevance)
    taken: list[int] = []
    for _ in range(min(count, len(relevance))):
        merit = relevance - redundancy / max(len(taken), 1)
        merit[taken] = -np.inf
        taken.append(int(merit.round(DECIMALS).argmax()))
        redundancy += genotypes.information(genotypes.levels[:, taken[-1]])
    return np.array(taken, int)


def _f_test(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        statistic = f_classif(features, labels)[0]
    # Rounding can make the variance within classes negative where it is zero.
    return np.where(statistic < -1, np.inf, statistic)


def _by_score(score: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Callable:
    return lambda features, labels, count: best_columns(score(features, labels), count)


# Each gives the numbers of the best `count` of some columns that all vary.
FILTERS: dict[str, Callable[[np.ndarray, np.ndarray, int], np.ndarray]] = {
    "fisher": _by_score(fisher_score),
    "mutual_information": _by_score(mutual_information),
    "f_test": _by_score(_f_test),
    "mrmr": mrmr,
}


class _Genotypes:
    """Counts against all columns at once: scikit-learn's function takes a millisecond for each."""

    def __init__(self, features: np.ndarray) -> None:
        spans = np.maximum(np.ptp(features, axis=0), 1e-300)
        scaled = (features - features.min(axis=0)) / spans
        self.levels = np.rint(scaled * (GENOTYPES - 1)).astype(int)
        self._indicators = np.hstack([self.levels == at for at in range(GENOTYPES)], dtype="f4")
        counts = np.arange(len(features) + 1)
        self._x_log_x = xlogy(counts, counts)
        self._own = self._sum_by_column(self._indicators.sum(axis=0))

    def information(self, other: np.ndarray) -> np.ndarray:
        members = np.eye(other.max() + 1, dtype="f4")[:, other]
        joint = self._sum_by_column(members @ self._indicators)
        others = self._x_log_x[np.bincount(other)].sum()
        return (joint - self._own - others + self._x_log_x[-1]) / len(other)

    def _sum_by_column(self, counts: np.ndarray) -> np.ndarray:
        return self._x_log_x[counts.astype(int)].reshape(-1, self.levels.shape[1]).sum(axis=0)
