"""Linear SVM-RFE, and the forward order that mixes weakly covarying features into its ranking."""

from collections.abc import Iterator, Sequence

import numpy as np

from alzflow.methods.fast_svm import FastSvm

ONE_AT_A_TIME_BELOW = 1000
EVERY_SIZE_UP_TO = 40
SIZE_GROWTH = 1.2


def rank_features(
    features: np.ndarray,
    labels: np.ndarray,
    c: float = 1.0,
    balanced: bool = True,
    tolerance: float = 1e-4,
) -> np.ndarray:
    """Column numbers, best first, by dropping the smallest squared weight again and again.

    While over a thousand features are left, a tenth of them go at a time.
    """
    svm = FastSvm(labels, balanced=balanced, tolerance=tolerance)
    columns = np.ascontiguousarray(features.T)
    kernel = columns.T @ columns
    left = np.arange(len(columns))
    dropped: list[int] = []
    while len(left) > 1:
        svm.decisions(kernel, c)
        importance = np.square(svm.dual @ columns.T).sum(axis=0)[left]
        count = max(1, min(len(left) // 10, len(left) - ONE_AT_A_TIME_BELOW))
        worst = np.argsort(importance, kind="stable")[:count]
        dropped.extend(left[worst])
        going = columns[left[worst]]
        kernel -= going.T @ going
        left = np.delete(left, worst)
    return np.array([*left, *reversed(dropped)])


def forward_order(features: np.ndarray, ranking: np.ndarray, k: int) -> np.ndarray:
    """Take the best-ranked unused feature, then the `k` unused ones that covary least with it.

    A constant feature covaries with nothing and tells nothing, so it comes last.
    """
    if k == 0:
        return ranking
    ranked = np.ascontiguousarray((features - features.mean(axis=0))[:, ranking].T)
    varies = np.ptp(ranked, axis=1) > 0
    unused = varies.copy()
    order: list[int] = []
    for leader in range(len(ranking)):
        if unused[leader]:
            unused[leader] = False
            candidates = np.flatnonzero(unused)
            covariance = np.abs(ranked @ ranked[leader])[candidates]
            companions = candidates[np.argsort(covariance, kind="stable")[:k]]
            unused[companions] = False
            order += [leader, *companions]
    return ranking[[*order, *np.flatnonzero(~varies)]]


def subset_sizes(n_features: int) -> list[int]:
    """Every size up to 40, then steps of a fifth, ending with all the features."""
    sizes = list(range(1, min(n_features, EVERY_SIZE_UP_TO) + 1))
    while sizes[-1] < n_features:
        sizes.append(min(n_features, round(sizes[-1] * SIZE_GROWTH)))
    return sizes


def growing_kernels(ordered: np.ndarray, sizes: Sequence[int]) -> Iterator[np.ndarray]:
    """The linear kernel of the first so many columns, for each size. One array is reused."""
    kernel = np.zeros((len(ordered), len(ordered)))
    for start, stop in zip([0, *sizes], sizes, strict=False):
        added = ordered[:, start:stop]
        kernel += added @ added.T
        yield kernel
