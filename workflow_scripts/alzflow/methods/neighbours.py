"""Nearest neighbours with class weights, which scikit-learn's classifier lacks."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.tuning import encode_labels


class WeightedNeighbours(ClassifierMixin, BaseEstimator):
    """A vote of the nearest people.

    Parameters
    ----------
    k : int
        How many vote, or everyone if there are fewer.
    balanced : bool
        Whether a vote is divided by the size of its class.

    Attributes
    ----------
    neighbours_ : KNeighborsClassifier
    votes_ : ndarray
        What a vote for each of `classes_` counts.
    """

    def __init__(self, k: int = 5, balanced: bool = True) -> None:
        self.k = k
        self.balanced = balanced

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y)
        self.classes_, labels = encode_labels(y)
        self.neighbours_ = KNeighborsClassifier(min(self.k, len(X)), algorithm="kd_tree")
        self.neighbours_.fit(X, labels)
        self.votes_ = 1 / np.bincount(labels) if self.balanced else np.ones(len(self.classes_))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        votes = self.neighbours_.predict_proba(validate_data(self, X, reset=False)) * self.votes_
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
