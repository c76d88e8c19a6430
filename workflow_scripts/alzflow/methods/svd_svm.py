"""A kernel SVM on the leading singular vectors, with their number tuned beside C and gamma."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.extmath import svd_flip

from alzflow.methods.svm_grid import SvmGrid
from alzflow.methods.tuning import InnerFold, TunedSvm, inner_splits

RANKS = (2, 5, 10, 20, 50)
UNIT_RANGE_GRID = SvmGrid(
    tuple(range(1, 10)), tuple(np.logspace(-4, 0, 9).tolist()), relative=False
)
# A smaller share of the largest value is rounding, which scaling to [0, 1] would blow up.
NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Reduction:
    """`TruncatedSVD` and then `MinMaxScaler`, as `X @ weights + offset`.

    Its first columns are those of any lower rank, so one decomposition serves all ranks.
    """

    weights: np.ndarray
    offset: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, rank: int) -> Self:
        """Has fewer columns than `rank` if `X` has a lower rank, but at least one."""
        # Decomposing the smaller Gram matrix is many times quicker than an SVD of `X`.
        wide = len(X) < X.shape[1]
        squares, vectors = np.linalg.eigh(X @ X.T if wide else X.T @ X)
        rank = np.clip(np.sum(squares > NEGLIGIBLE**2 * squares[-1]), 1, rank)
        leading = vectors.T[::-1][:rank]
        _, components = svd_flip(None, leading @ X if wide else leading, u_based_decision=False)
        projected = X @ components.T
        span = np.ptp(projected, axis=0)
        span[span <= NEGLIGIBLE * np.abs(projected).max(axis=0)] = np.inf
        return cls(components.T / span, -projected.min(axis=0) / span)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return X @ self.weights + self.offset


class SvdSvm(TunedSvm):
    """Truncated SVD, scaling to [0, 1] and a kernel SVM, tuned together by cross-validation.

    Parameters
    ----------
    ranks : sequence of int
        Candidates for the number of components, each cut to what the data have.
    grid : SvmGrid or None
        The candidates for C and gamma, the kernel and the class weighting. None is a Gaussian
        kernel with balanced classes, C in 1 to 9, and gamma in nine steps from 1e-4 to 1.
    folds : int
        Stratified inner folds, or fewer if a class is smaller.
    refit_svd : bool
        Whether the SVD and the scaling are fitted again in every inner fold. If not, the inner
        scores favour high ranks, whose last components hardly vary in new people.
    random_state : int
        Seeds the inner folds.

    Attributes
    ----------
    ranks_ : list of int
        The ranks tried.
    inner_scores_ : ndarray of shape (ranks, gammas, Cs)
        Mean accuracy in the inner folds, balanced if the grid is.
    rank_, gamma_, c_, best_score_
        The choice, and its entry of `inner_scores_`.
    weights_, offset_ : ndarray
        The SVM sees `X @ weights_ + offset_`.
    svm_ : SVC
        The final model, which knows the classes by their positions in `classes_`.
    """

    prepare = None

    def __init__(
        self,
        ranks: Sequence[int] = RANKS,
        grid: SvmGrid | None = None,
        folds: int = 5,
        refit_svd: bool = True,
        random_state: int = 0,
    ) -> None:
        self.ranks = ranks
        self.grid = grid
        self.folds = folds
        self.refit_svd = refit_svd
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._start_fit(X, y)
        grid, most = self.grid or UNIT_RANGE_GRID, max(self.ranks)
        whole = Reduction.of(X, most)
        folds = [
            InnerFold((Reduction.of(X[train], most) if self.refit_svd else whole)(X), train)
            for train in inner_splits(labels, self.folds, self.random_state)
        ]
        # A rank that no inner fold could try is not a candidate.
        available = min(fold.features.shape[1] for fold in folds)
        self.ranks_ = sorted({min(rank, available) for rank in self.ranks})
        searches = [
            grid.search([InnerFold(fold.features[:, :rank], fold.train) for fold in folds], labels)
            for rank in self.ranks_
        ]
        self.inner_scores_ = np.array([search.held_out for search in searches])
        merits = np.array([search.merit for search in searches])
        rank, gamma, c = best = tuple(map(int, np.unravel_index(merits.argmax(), merits.shape)))
        self.rank_, self.gamma_, self.c_ = self.ranks_[rank], grid.gamma[gamma], grid.c[c]
        self.best_score_ = float(self.inner_scores_[best])
        self.weights_, self.offset_ = whole.weights[:, : self.rank_], whole.offset[: self.rank_]
        features = X @ self.weights_ + self.offset_
        self.svm_ = grid.svc(self.c_, self.gamma_, features).fit(features, labels)
        return self

    def _features(self, X: Any) -> np.ndarray:
        return self.prepared(X) @ self.weights_ + self.offset_
