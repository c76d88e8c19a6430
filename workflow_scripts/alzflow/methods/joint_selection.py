"""Selecting imaging and genetic features together, by a sparse regression on the classes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.filter_scores import DECIMALS, FILTERS, fisher_score
from alzflow.methods.sparse_solver import SparseProblem
from alzflow.methods.tuning import encode_labels


@dataclass(frozen=True)
class Selection:
    """The columns kept, their multipliers, and the regression that chose them."""

    columns: np.ndarray
    weights: np.ndarray
    coef: np.ndarray
    intercept: np.ndarray
    penalties: tuple[float, float]


class JointSparseSelector(TransformerMixin, BaseEstimator):
    """Keeps the imaging features and SNPs with the largest weights in one sparse regression.

    A filter first thins out the SNPs. Then, with a column of W and of the 0/1 matrix Y for each
    class, and each row of W multiplied in the penalties by its feature's standard deviation,

        mean_i |x_i W + b - y_i| + g1 sum_class,modality |W[modality, class]| + g2 sum_j |W[j]|

    is minimised. Features are ranked by their summed absolute weights, and ties by Fisher score.
    Those kept are multiplied by that sum, scaled to a total of 1 in each modality. Where all of a
    modality's weights are zero, its multipliers are equal. Constant columns are never kept.

    Parameters
    ----------
    n_imaging : int or None
        The first so many columns are imaging features, and the rest SNPs. None means all.
    keep : (int, int)
        How many of each to keep.
    n_snps : int or None
        How many SNPs pass the filter. None means as many as there are imaging features.
    snp_filter : {"fisher", "mutual_information", "f_test", "mrmr"}
    gamma1, gamma2 : float
        g1 and g2, each as a positive fraction of the value at which it alone makes W zero.
    balanced : bool
        Whether the classes weigh the same in the mean.
    tol : float
        The objective exceeds its minimum by at most this share.

    Attributes
    ----------
    selected_ : ndarray of int
        The columns kept: imaging features and then SNPs, each best first.
    weights_ : ndarray
        Their multipliers. The result is `X[:, selected_] * weights_`.
    coef_, intercept_ : ndarray
        W, of shape (n_features, n_classes), and b.
    penalties_ : (float, float)
        g1 and g2.
    """

    def __init__(
        self,
        n_imaging: int | None = None,
        keep: Sequence[int] = (5, 5),
        n_snps: int | None = None,
        snp_filter: str = "fisher",
        gamma1: float = 0.1,
        gamma2: float = 0.3,
        balanced: bool = True,
        tol: float = 1e-5,
    ) -> None:
        self.n_imaging = n_imaging
        self.keep = keep
        self.n_snps = n_snps
        self.snp_filter = snp_filter
        self.gamma1 = gamma1
        self.gamma2 = gamma2
        self.balanced = balanced
        self.tol = tol

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        (found,) = self.path(X, encode_labels(y)[1], [(self.gamma1, self.gamma2)])
        self.selected_, self.weights_ = found.columns, found.weights
        self.coef_, self.intercept_, self.penalties_ = found.coef, found.intercept, found.penalties
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        return X[:, self.selected_] * self.weights_

    def path(
        self, X: np.ndarray, labels: np.ndarray, gammas: Sequence[tuple[float, float]]
    ) -> Iterator[Selection]:
        """What each pair of gamma1 and gamma2 would select, at less cost than as many fits."""
        if np.min(gammas) <= 0:
            raise ValueError("gamma1 and gamma2 must be positive.")
        columns, split = self._candidates(X, labels)
        features = X[:, columns]
        mean, spread = features.mean(axis=0), features.std(axis=0)
        fisher = fisher_score(features, labels).round(DECIMALS)
        sizes = np.bincount(labels)
        shares = 1 / sizes[labels] if self.balanced else np.ones(len(labels))
        shares /= shares.sum()
        problem = SparseProblem((features - mean) / spread, labels, shares, split)
        zeroing = problem.zeroing_penalties()

        for gamma1, gamma2 in gammas:
            penalties = gamma1 * zeroing[0], gamma2 * zeroing[1]
            coef, intercept = np.zeros((X.shape[1], len(sizes))), np.bincount(labels, shares)
            if all(zeroing):
                standardised, intercept = problem.solve(*penalties, self.tol)
                coef[columns] = standardised / spread[:, None]
            importance = np.abs(coef[columns]).sum(axis=1)
            ranking = np.lexsort((-fisher, -importance.round(DECIMALS)))
            kept = (
                ranking[ranking < split][: self.keep[0]],
                ranking[ranking >= split][: self.keep[1]],
            )
            chosen = columns[np.concatenate(kept)]
            weights = np.concatenate([_normalised(importance[part]) for part in kept])
            if not len(chosen):
                # A classifier needs some column, and this one leaves it at chance.
                chosen, weights = np.zeros(1, int), np.zeros(1)
            yield Selection(chosen, weights, coef, intercept - mean @ coef[columns], penalties)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _candidates(self, X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, int]:
        """The columns that enter the regression, and how many of them are imaging features."""
        n_imaging = X.shape[1] if self.n_imaging is None else self.n_imaging
        varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
        imaging, snps = varying[varying < n_imaging], varying[varying >= n_imaging]
        count = max(self.n_snps or n_imaging, self.keep[1])
        if len(snps) > count:
            snps = np.sort(snps[FILTERS[self.snp_filter](X[:, snps], labels, count)])
        return np.concatenate([imaging, snps]), len(imaging)


def _normalised(importance: np.ndarray) -> np.ndarray:
    weights = importance if importance.any() else np.ones(len(importance))
    return weights / weights.sum()
