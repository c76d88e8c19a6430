"""What the self-tuning classifiers share: inner folds, and the interface of their final model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data


@dataclass(frozen=True)
class InnerFold:
    """Everyone's features, as prepared by a transformer that saw only those marked in `train`."""

    features: np.ndarray
    train: np.ndarray


def inner_splits(labels: np.ndarray, folds: int, seed: int) -> list[np.ndarray]:
    """Training masks. Folds shrink to the smallest class; a class of one is never held out."""
    folds = min(folds, np.bincount(labels).min())
    if folds < 2:
        return [np.ones(len(labels), bool)]
    splits = StratifiedKFold(folds, shuffle=True, random_state=seed).split(labels, labels)
    return [np.isin(np.arange(len(labels)), train) for train, _ in splits]


def encode_labels(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and `y` as positions among them."""
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("y has only one class, and at least two are needed.")
    return classes, labels


class TunedSvm(ClassifierMixin, BaseEstimator):
    """The base of classifiers that tune an `SVC`, refitting `prepare` in every inner fold."""

    prepare: Any
    folds: Any
    random_state: int
    prepare_: Any
    svm_: SVC

    def decision_function(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.svm_.decision_function(features)

    def predict(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.classes_[self.svm_.predict(features)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.prepare is not None
        return tags

    def _start_fit(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        X, y = validate_data(self, X, y, dtype=float, ensure_all_finite=self.prepare is None)
        self.classes_, labels = encode_labels(y)
        self.prepare_ = None if self.prepare is None else clone(self.prepare).fit(X, labels)
        return X, labels

    def _inner_folds(self, X: np.ndarray, labels: np.ndarray) -> list[InnerFold]:
        splits = inner_splits(labels, self.folds, self.random_state)
        if self.prepare is None:
            return [InnerFold(X, train) for train in splits]
        return [
            InnerFold(clone(self.prepare).fit(X[train], labels[train]).transform(X), train)
            for train in splits
        ]

    def prepared(self, X: Any) -> np.ndarray:
        """`X` after the fitted `prepare`."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite=self.prepare is None)
        return X if self.prepare_ is None else self.prepare_.transform(X)

    def _features(self, X: Any) -> np.ndarray:
        return self.prepared(X)
