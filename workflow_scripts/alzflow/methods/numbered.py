"""Lets any classifier take classes of any name."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if

from alzflow.methods.tuning import encode_labels


def _offers(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "classifier_", self.classifier), method)


class NumberedClasses(ClassifierMixin, BaseEstimator):
    """Gives `classifier` the classes as 0, 1, ..., in the order of their sorted names.

    scikit-learn's forests cannot balance classes whose names are digits, and some other
    libraries' classifiers take no names at all.
    """

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, labels = encode_labels(y)
        self.classifier_ = clone(self.classifier).fit(X, labels)
        return self

    def predict(self, X: Any) -> np.ndarray:
        numbers = np.asarray(self.classifier_.predict(X))
        if not np.isin(numbers, np.arange(len(self.classes_))).all():
            raise ValueError("it predicts something other than the labels that it was given")
        return self.classes_[numbers.astype(int)]

    @available_if(_offers("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        return self.classifier_.decision_function(X)

    @available_if(_offers("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.classifier_.predict_proba(X)
