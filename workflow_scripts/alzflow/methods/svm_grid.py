"""Grid search for a kernel SVM, with the distances computed once per fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self, get_args

import numpy as np
from sklearn.svm import SVC

from alzflow.methods.fast_svm import FastSvm
from alzflow.methods.tuning import InnerFold, TunedSvm

Kernel = Literal["rbf", "poly", "sigmoid", "linear"]

C_GRID = (0.25, 1, 4, 16, 64)
GAMMA_GRID = (1 / 64, 1 / 16, 1 / 4, 1, 4)


@dataclass(frozen=True)
class GridScores:
    """Means over folds, by gamma (rows) and C: `FastSvm`'s held-out score, and its `saturated`."""

    held_out: np.ndarray
    saturated: np.ndarray

    @property
    def merit(self) -> np.ndarray:
        """A saturated fit loses a whole point, since `SVC` might not repeat it."""
        return self.held_out - self.saturated


@dataclass(frozen=True)
class SvmGrid:
    """Candidates for C and gamma.

    If `relative`, gamma is divided by the training features' total variance. The `kernel` is
    `SVC`'s of that name, with no constant term. "poly" needs a `degree`; given one, "rbf" becomes
    the mean of the Gaussian and a normalised polynomial kernel. "linear" ignores gamma.
    """

    c: Sequence[float] = C_GRID
    gamma: Sequence[float] = GAMMA_GRID
    degree: int | None = None
    balanced: bool = True
    kernel: Kernel = "rbf"
    relative: bool = True

    def __post_init__(self) -> None:
        if self.kernel not in get_args(Kernel):
            raise ValueError(f"The kernel is {self.kernel!r}. Choose one of {get_args(Kernel)}.")
        if self.kernel == "poly" and self.degree is None:
            raise ValueError("The kernel 'poly' needs a degree.")

    def search(self, folds: Sequence[InnerFold], labels: np.ndarray) -> GridScores:
        totals = np.zeros((2, len(self.gamma), len(self.c)))
        for fold in folds:
            svm = FastSvm(labels, fold.train, self.balanced)
            # One kernel at a time, so that memory does not grow with the grid.
            for row, kernel in enumerate(self._kernels(fold)):
                totals[:, row : row + 1] += svm.grid_scores(kernel[None], self.c)
        return GridScores(*totals / len(folds))

    def best_by_folds(self, folds: Sequence[InnerFold], labels: np.ndarray) -> tuple[float, float]:
        best_gamma, best_c = divmod(int(self.search(folds, labels).merit.argmax()), len(self.c))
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
        scale = self._scale(features)
        svc = SVC(C=c, class_weight="balanced" if self.balanced else None, break_ties=True)
        if self.kernel == "poly":
            return svc.set_params(kernel="poly", gamma=gamma / scale, degree=self.degree)
        if self.kernel != "rbf" or self.degree is None:
            return svc.set_params(kernel=self.kernel, gamma=gamma / scale)
        return svc.set_params(kernel=partial(_mixed, gamma=gamma, degree=self.degree, scale=scale))

    def _scale(self, features: np.ndarray) -> float:
        return (float(features.var(axis=0).sum()) or 1.0) if self.relative else 1.0

    def _kernels(self, fold: InnerFold) -> Iterator[np.ndarray]:
        features, scale = fold.features, self._scale(fold.features[fold.train])
        if self.kernel == "rbf":
            distances, polynomial = _kernel_parts(features, features, self.degree, scale)
            for gamma in self.gamma:
                gaussian = np.exp(-gamma * distances)
                yield gaussian if polynomial is None else (gaussian + polynomial) / 2
            return
        products = features @ features.T
        for gamma in self.gamma:
            if self.kernel == "poly":
                yield (gamma / scale * products) ** self.degree
            else:
                yield products if self.kernel == "linear" else np.tanh(gamma / scale * products)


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
