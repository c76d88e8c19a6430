"""The joint selection and its linear SVM as one classifier, which tunes itself."""

from collections.abc import Sequence
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from alzflow.methods.joint_selection import JointSparseSelector
from alzflow.methods.numbered import NumberedClasses
from alzflow.methods.svm_grid import C_GRID, SvmGrid
from alzflow.methods.tuning import InnerFold, TunedSvm


class JointSelectionSvm(TunedSvm):
    """A joint sparse selection and a linear SVM, tuned together by cross-validation.

    Parameters
    ----------
    prepare : transformer or None
        Applied first, and refitted in every inner fold.
    selector : JointSparseSelector or None
        Its `balanced` holds for the SVM and the tuning too. None is `JointSparseSelector()`.
    gamma1, gamma2, c : sequence of float
        The candidates for the selector's penalties and for the SVM's C.
    folds : int
        Stratified inner folds, or fewer if a class is smaller.
    random_state : int
        Seeds the inner folds.

    Attributes
    ----------
    prepare_, selector_, svm_
        The fitted steps, in order, whose parameters are those chosen.
    """

    def __init__(
        self,
        prepare: Any = None,
        selector: JointSparseSelector | None = None,
        gamma1: Sequence[float] = (0.3, 0.1, 0.01),
        gamma2: Sequence[float] = (0.6, 0.3, 0.1),
        c: Sequence[float] = C_GRID,
        folds: int = 5,
        random_state: int = 0,
    ) -> None:
        self.prepare = prepare
        self.selector = selector
        self.gamma1 = gamma1
        self.gamma2 = gamma2
        self.c = c
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, labels = self._start_fit(X, y)
        selector, svc = self.tune(self._inner_folds(X, labels), labels)
        features = X if self.prepare_ is None else self.prepare_.transform(X)
        self.selector_ = selector.fit(features, labels)
        self._training = selector.transform(features), labels
        self.svm_ = svc.fit(*self._training)
        return self

    def tune(
        self, folds: Sequence[InnerFold], labels: np.ndarray
    ) -> tuple[JointSparseSelector, SVC]:
        """The unfitted pair that scores best on these folds, with the selection done in each."""
        selector = clone(self.selector or JointSparseSelector())
        gammas = list(product(self.gamma1, self.gamma2))
        grid = linear_grid(self.c, selector.balanced)
        merit = np.zeros((len(gammas), len(self.c)))
        for fold in folds:
            path = selector.path(fold.features[fold.train], labels[fold.train], gammas)
            for row, found in enumerate(path):
                kept = InnerFold(fold.features[:, found.columns] * found.weights, fold.train)
                merit[row] += grid.search([kept], labels).merit[0]
        best, best_c = divmod(int(merit.argmax()), len(self.c))
        selector.set_params(gamma1=gammas[best][0], gamma2=gammas[best][1])
        return selector, grid.svc(self.c[best_c], 1, folds[0].features)

    def with_classifier(self, classifier: Any) -> Pipeline:
        """The same fitted selection, with another classifier fitted in place of the SVM."""
        features, labels = self._training
        fitted = NumberedClasses(classifier).fit(features, self.classes_[labels])
        return make_pipeline(self.prepare_ or "passthrough", self.selector_, fitted)

    def _features(self, X: Any) -> np.ndarray:
        features = self.prepared(X)
        return self.selector_.transform(features)


def linear_grid(c: Sequence[float], balanced: bool) -> SvmGrid:
    return SvmGrid(tuple(c), (1,), balanced=balanced, kernel="linear", relative=False)
