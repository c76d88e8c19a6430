"""From a classifier's scores to probabilities."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.tuning import encode_labels

# Too weak to matter, but three classes' scores that sum to one have no single fit without it.
_RIDGE_C = 1e4


class ScoreCalibrator(ClassifierMixin, BaseEstimator):
    """Platt's scaling, for any number of classes and a stated prevalence.

    X holds scores, in one column or several, of people whom the classifier was not fitted on.

    Parameters
    ----------
    prevalence : mapping or None
        Each class's share among the people to be scored. None keeps the shares that `fit` sees.
    rises_with : class or None
        Of two classes, the one that a higher score speaks for. Scores that point the other way
        do so by chance: they are not reversed, and everyone is given the prevalence.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        The probabilities of `classes_` are `softmax(X @ coef_.T + intercept_)`.
    """

    def __init__(
        self, prevalence: Mapping[Any, float] | None = None, rises_with: Any = None
    ) -> None:
        self.prevalence = prevalence
        self.rises_with = rises_with

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, labels = encode_labels(y)
        k = len(self.classes_)
        # Platt's soft targets keep scores that separate the classes from claiming certainty.
        sizes = np.bincount(labels)[labels, None]
        targets = (sizes * np.eye(k)[labels] + 1) / (sizes + k)
        scaler = StandardScaler().fit(X)
        fitted = LogisticRegression(C=_RIDGE_C, solver="newton-cholesky").fit(
            np.repeat(scaler.transform(X), k, axis=0), np.tile(range(k), len(X)), targets.ravel()
        )
        coef, intercept = fitted.coef_ / scaler.scale_, fitted.intercept_
        if k == 2:
            coef, intercept = np.vstack([0 * coef, coef]), np.append(0, intercept)
            if (
                self.rises_with is not None
                and self.classes_[coef[:, 0].argmax()] != self.rises_with
            ):
                coef, intercept = 0 * coef, np.log(targets.mean(axis=0))
        self.coef_, self.intercept_ = coef, intercept - coef @ scaler.mean_
        if self.prevalence is not None:
            stated = np.array([self.prevalence[name] for name in self.classes_])
            self.intercept_ += np.log(stated / targets.mean(axis=0))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        return softmax(X @ self.coef_.T + self.intercept_, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
