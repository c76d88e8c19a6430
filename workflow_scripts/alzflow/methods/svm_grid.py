"""Grid search for a Gaussian SVM, with the distances computed once per fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.svm import SVC

from alzflow.methods.fast_svm import FastSvm
from alzflow.methods.tuning import InnerFold, TunedSvm

C_GRID = (0.25, 1, 4, 16, 64)
GAMMA_GRID = (1 / 64, 1 / 16, 1 / 4, 1, 4)


@dataclass(frozen=True)
class SvmGrid:
    """Candidates for C and gamma. Gamma is divided by the training features' total variance.

    With a `degree`, the kernel is the mean of the Gaussian and a polynomial one.
    """

    c: Sequence[float] = C_GRID
    gamma: Sequence[float] = GAMMA_GRID
    degree: int | None = None
    balanced: bool = True

    def best_by_folds(self, folds: Sequence[InnerFold], labels: np.ndarray) -> tuple[float, float]:
        """A saturated fit loses a whole point, since `SVC` might not repeat it."""
        scores = np.zeros((len(self.gamma), len(self.c)))
        for fold in folds:
            svm = FastSvm(labels, fold.train, self.balanced)
            for row, kernel in enumerate(self._kernels(fold)):
                scores[row] += [svm.held_out_score(kernel, c) - svm.saturated for c in self.c]
        best_gamma, best_c = divmod(int(scores.argmax()), len(self.c))
        return self.c[best_c], self.gamma[best_gamma]

    def best_by_leave_one_out(
        self, features: np.ndarray, labels: np.ndarray
    ) -> tuple[float, float]:
        """Of equal scores, the first in the grid wins."""
        svm = FastSvm(labels, balanced=self.balanced)
        best, best_score = (self.c[0], self.gamma[0]), -1.0
        everyone = InnerFold(features, np.ones(len(labels), bool))
        for gamma, kernel in zip(self.gamma, self._kernels(everyone), strict=True):
            for c in self.c:
                score = svm.leave_one_out_score(kernel, c, to_beat=best_score)
                if score > best_score + 1e-12:
                    best, best_score = (c, gamma), score
        return best

    def svc(self, c: float, gamma: float, features: np.ndarray) -> SVC:
        """scikit-learn's classifier, unfitted, for one point of the grid and these features."""
        scale = _total_variance(features)
        svc = SVC(C=c, class_weight="balanced" if self.balanced else None, break_ties=True)
        if self.degree is None:
            return svc.set_params(gamma=gamma / scale)
        return svc.set_params(kernel=partial(_mixed, gamma=gamma, degree=self.degree, scale=scale))

    def _kernels(self, fold: InnerFold) -> Iterator[np.ndarray]:
        scale = _total_variance(fold.features[fold.train])
        distances, polynomial = _kernel_parts(fold.features, fold.features, self.degree, scale)
        for gamma in self.gamma:
            gaussian = np.exp(-gamma * distances)
            yield gaussian if polynomial is None else (gaussian + polynomial) / 2


class GridSvm(TunedSvm):
    """An SVM whose C and gamma are chosen from a grid by cross-validation.

    Parameters
    ----------
    prepare : transformer or None
        Applied first, and refitted in every inner fold.
    grid : SvmGrid or None
        The candidates, the kernel and the class weighting; None is `SvmGrid()`.
    folds : int
        Stratified inner folds, or fewer if a class is smaller.
    random_state : int
        Seeds the inner folds.
    """

    def __init__(
        self,
        prepare: Any = None,
        grid: SvmGrid | None = None,
        folds: int = 5,
        random_state: int = 0,
    ) -> None:
        self.prepare = prepare
        self.grid = grid
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._start_fit(X, y)
        grid = self.grid or SvmGrid()
        self.c_, self.gamma_ = grid.best_by_folds(self._inner_folds(X, labels), labels)
        features = X if self.prepare_ is None else self.prepare_.transform(X)
        self.svm_ = grid.svc(self.c_, self.gamma_, features).fit(features, labels)
        return self


def _total_variance(features: np.ndarray) -> float:
    return float(features.var(axis=0).sum()) or 1.0


def _kernel_parts(
    a: np.ndarray, b: np.ndarray, degree: int | None, scale: float
) -> tuple[np.ndarray, np.ndarray | None]:
    """Scaled squared distances, and a polynomial kernel with the Gaussian's unit diagonal."""
    products = a @ b.T / scale
    norms_a, norms_b = (a * a).sum(axis=1)[:, None] / scale, (b * b).sum(axis=1) / scale
    distances = np.maximum(norms_a + norms_b - 2 * products, 0)
    if degree is None:
        return distances, None
    return distances, ((1 + products) / np.sqrt((1 + norms_a) * (1 + norms_b))) ** degree


def _mixed(a: np.ndarray, b: np.ndarray, gamma: float, degree: int, scale: float) -> np.ndarray:
    distances, polynomial = _kernel_parts(a, b, degree, scale)
    return (np.exp(-gamma * distances) + polynomial) / 2
