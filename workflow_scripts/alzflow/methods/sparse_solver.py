"""The convex problem behind the joint selection, solved to a certified precision.

    minimise  sum_i share_i |x_i W + b - y_i|
              + gamma1 sum_class sum_modality |W[modality, class]| + gamma2 sum_feature |W[feature]|

Every norm is Euclidean. One SVD serves every pair of penalties.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from alzflow.methods.splitting import minimise

BISECTIONS = 5
# Beside standardised features, a weight or a share of a penalty this small counts as none.
NEGLIGIBLE = 1e-3


class SparseProblem:
    """The first `split` columns of the centred `features` are one modality, and the rest another.

    `labels` are 0, 1, ..., and `shares` sum to 1. Each solution is the next one's starting point.
    """

    def __init__(
        self, features: np.ndarray, labels: np.ndarray, shares: np.ndarray, split: int
    ) -> None:
        self._features, self._shares, self._split = np.ascontiguousarray(features), shares, split
        self._members = np.eye(labels.max() + 1)[:, labels].copy()
        left, singular, right = np.linalg.svd(features, full_matrices=False)
        self._svd = np.ascontiguousarray(left.T), singular, np.ascontiguousarray(right)
        # With two classes one column of W is minus the other, so only one is solved for.
        self._binary = len(self._members) == 2
        self._targets = self._members[:1] if self._binary else self._members
        self._state = np.zeros((len(self._targets), len(labels) + 2 * features.shape[1]))
        self._state[:, : len(labels)] = self._targets

    def zeroing_penalties(self) -> tuple[float, float]:
        """The least gamma1, and the least gamma2, that makes W zero by itself. Both are zero if
        the classes' means are equal."""
        masses = self._members @ self._shares
        means = (self._members * self._shares) @ self._features / masses[:, None]
        classes = len(masses)
        slopes = (means - means.mean(axis=0)) * masses.min() * np.sqrt(classes / (classes - 1))
        by_modality = [np.linalg.norm(part, axis=1) for part in np.hsplit(slopes, [self._split])]
        first, second = np.max(by_modality), np.linalg.norm(slopes, axis=0).max(initial=0)
        if second < 1e-12:
            return 0.0, 0.0
        if np.allclose(masses, masses[0]):
            return float(first), float(second)
        # The intercept can then fit one class exactly, where the loss has no single slope.
        return (
            first * self._least_zeroing(first, NEGLIGIBLE * second),
            second * self._least_zeroing(NEGLIGIBLE * first, second),
        )

    def solve(
        self, gamma1: float, gamma2: float, tolerance: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """W and b, whose objective exceeds the minimum by at most the share `tolerance` of it."""
        penalties = (gamma1 * np.sqrt(2) if self._binary else gamma1), gamma2
        terms = self._targets, self._shares, self._split, *map(float, penalties)
        weights = np.zeros((len(self._targets), self._features.shape[1]))
        intercept = np.zeros(len(self._targets))
        gap = minimise(self._features, terms, self._svd, self._state, tolerance, weights, intercept)
        if not gap <= tolerance:
            message = f"The joint selection stopped at a duality gap of {gap:.1g}."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if self._binary:
            weights, intercept = np.vstack([weights, -weights]), np.r_[intercept, 1 - intercept]
        return weights.T, intercept

    def _least_zeroing(self, gamma1: float, gamma2: float) -> float:
        """The least multiple of these penalties that makes W zero, by bisection."""

        def zeroes(factor: float) -> bool:
            weights, _ = self.solve(factor * gamma1, factor * gamma2, NEGLIGIBLE / 10)
            return np.abs(weights).max() < NEGLIGIBLE

        low, high = 0.0, 1.0
        while not zeroes(high):
            low, high = high, 2 * high
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            low, high = (low, middle) if zeroes(middle) else (middle, high)
        return high
