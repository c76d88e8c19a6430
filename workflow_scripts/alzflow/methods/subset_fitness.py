"""The cross-validated accuracy of a Gaussian SVM, for many small subsets of one table's columns."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from alzflow.methods.fast_svm import FastSvm, FoldedSvm

# Kernels are made and solved a few at a time, so that they stay in the processor's cache.
BATCH_BYTES = 400_000
# A loop of fixed length is unrolled, which lets the loop around it be vectorised.
COLUMNS_AT_ONCE = 5
# Equal accuracies must compare equal, in whatever order people were summed.
DECIMALS = 12

compiled = njit(cache=True, fastmath={"contract"})


class SubsetFitness:
    """What `cross_val_score(SVC(C=c, gamma=gamma), features[:, subset], labels).mean()` gives.

    `trains` are the folds' training masks. With `balanced`, classes weigh the same in the fits
    and in the accuracy. A subset's score does not depend on which others are scored with it.
    """

    def __init__(
        self,
        features: np.ndarray,
        labels: np.ndarray,
        trains: Sequence[np.ndarray],
        c: float,
        gamma: float,
        balanced: bool,
    ) -> None:
        n = len(labels)
        self._columns = np.ascontiguousarray(features.T * np.sqrt(gamma), float)
        self._svm = FoldedSvm([FastSvm(labels, train, balanced) for train in trains])
        self._cs = [c]
        self._kernels = np.empty((max(1, BATCH_BYTES // (8 * n * n)), n, n))

    def __call__(self, subsets: Sequence[Sequence[int]]) -> list[float]:
        """`subsets` hold column numbers, and are equally long."""
        chosen, scores = np.array(subsets, np.int64), []
        for start in range(0, len(chosen), len(self._kernels)):
            batch = chosen[start : start + len(self._kernels)]
            kernels = self._kernels[: len(batch)]
            gaussian_kernels(self._columns, batch, kernels)
            scores += self._svm.scores(kernels, self._cs)[0, :, :, 0].tolist()
        return [round(sum(by_fold) / len(by_fold), DECIMALS) for by_fold in scores]


@compiled
def gaussian_kernels(columns: np.ndarray, subsets: np.ndarray, kernels: np.ndarray) -> None:
    """Fill `kernels` with exp(-squared distance) over each subset of the rows of `columns`.

    Computing a kernel is quicker than fetching its features' stored factors from memory.
    """
    n, size = columns.shape[1], subsets.shape[1]
    for number in range(len(subsets)):
        for first in range(0, size, COLUMNS_AT_ONCE):
            block = np.zeros((COLUMNS_AT_ONCE, n))
            for row in range(min(COLUMNS_AT_ONCE, size - first)):
                for a in range(n):
                    block[row, a] = columns[subsets[number, first + row], a]
            for a in range(n):
                for b in range(n):
                    distance = kernels[number, a, b] if first else 0.0
                    for row in range(COLUMNS_AT_ONCE):
                        distance += (block[row, b] - block[row, a]) ** 2
                    kernels[number, a, b] = distance
    flat = kernels.reshape(-1)
    for k in range(len(flat)):
        flat[k] = _exp_of_minus(flat[k])


@compiled
def _exp_of_minus(x: float) -> float:
    """Within 1e-9: the 64th power of a short series. Numba's own `exp` is not vectorised."""
    y = min(x, 40.0) / -64
    return (1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * (1 / 24 + y * (1 / 120)))))) ** 64
