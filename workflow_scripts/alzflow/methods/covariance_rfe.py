"""Xiao et al.'s classifier, with every choice made on its own training data."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.svm import SVC

from alzflow.methods.fast_svm import FastSvm
from alzflow.methods.rfe import forward_order, growing_kernels, rank_features, subset_sizes
from alzflow.methods.svm_grid import SvmGrid
from alzflow.methods.tuning import InnerFold, TunedSvm


@dataclass(frozen=True)
class Subset:
    """The best subset for one K: the first `size` features of `order`, and the SVM on them."""

    order: np.ndarray
    size: int
    svm: SVC


class CovarianceRfeSvm(TunedSvm):
    """A Gaussian SVM on the features chosen by covariance-guided SVM-RFE.

    The preparation and the ranking are redone in every inner fold. There a linear SVM scores
    each K and subset size; the best of them then gets its C and gamma from the grid.

    Parameters
    ----------
    prepare : transformer or None
        Applied first. It should standardise, for covariances to be comparable.
    k : sequence of int
        Candidates for the number of weakly covarying features that follow each ranked one.
    c : float
        C of the linear SVM.
    grid, folds, random_state
        As in `GridSvm`.

    Attributes
    ----------
    k_ : int
        The K chosen.
    selected_ : ndarray
        The chosen columns of the prepared features, in the order of their selection.
    sizes_, inner_scores_ : list, ndarray
        The subset sizes tried, and the inner folds' mean score for each K and size.
    """

    def __init__(
        self,
        prepare: Any = None,
        k: Sequence[int] = (0, 1, 2, 3, 4, 5),
        c: float = 1.0,
        grid: SvmGrid | None = None,
        folds: int = 5,
        random_state: int = 0,
    ) -> None:
        self.prepare = prepare
        self.k = k
        self.c = c
        self.grid = grid
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._start_fit(X, y)
        grid = self.grid or SvmGrid()
        features = X if self.prepare_ is None else self.prepare_.transform(X)
        self.sizes_ = subset_sizes(features.shape[1])
        folds = self._inner_folds(X, labels)
        rankings = [
            rank_features(fold.features[fold.train], labels[fold.train], self.c, grid.balanced)
            for fold in folds
        ]
        self.ranking_ = rank_features(features, labels, self.c, grid.balanced)
        self.subsets_: dict[int, Subset] = {}
        self.inner_scores_ = np.empty((len(self.k), len(self.sizes_)))
        for row, k in enumerate(self.k):
            ordered = [_in_order(*pair, k) for pair in zip(folds, rankings, strict=True)]
            self.inner_scores_[row] = np.mean([self.curve(f, labels) for f in ordered], axis=0)
            size = self.sizes_[self.inner_scores_[row].argmax()]
            cut = [InnerFold(fold.features[:, :size], fold.train) for fold in ordered]
            order = forward_order(features, self.ranking_, k)
            chosen = features[:, order[:size]]
            svm = grid.svc(*grid.best_by_folds(cut, labels), chosen).fit(chosen, labels)
            self.subsets_[k] = Subset(order, size, svm)
        return self._use(self.k[self.inner_scores_.max(axis=1).argmax()])

    def with_k(self, k: int) -> Self:
        """The fitted classifier as it would be had `k` been the only candidate."""
        return copy(self)._use(k)

    def curve(self, ordered: InnerFold, labels: np.ndarray) -> list[float]:
        """The linear SVM's held-out score on the first so many features, for each of `sizes_`."""
        svm = FastSvm(labels, ordered.train, (self.grid or SvmGrid()).balanced)
        kernels = growing_kernels(ordered.features, self.sizes_)
        return [svm.held_out_score(kernel, self.c) for kernel in kernels]

    def _use(self, k: int) -> Self:
        subset = self.subsets_[k]
        self.k_, self.selected_, self.svm_ = k, subset.order[: subset.size], subset.svm
        return self

    def _features(self, X: Any) -> np.ndarray:
        return self.prepared(X)[:, self.selected_]


def _in_order(fold: InnerFold, ranking: np.ndarray, k: int) -> InnerFold:
    order = forward_order(fold.features[fold.train], ranking, k)
    return InnerFold(fold.features[:, order], fold.train)
