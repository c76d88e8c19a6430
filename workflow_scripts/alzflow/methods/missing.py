"""Drops the features that too many people lack."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


class MissingValueFilter(SelectorMixin, BaseEstimator):
    """Keeps the features that vary, and that few people lack.

    Parameters
    ----------
    max_missing : float
        The largest share of missing values in a feature that is kept.

    Attributes
    ----------
    missing_ : ndarray of shape (n_features,)
        Each feature's share of missing values.
    varies_ : ndarray of bool
        Whether it has two different values.
    usable_ : ndarray of bool
        Whether it passes. If none does, the most complete feature is kept all the same, so that
        one fold of a cross-validation cannot end the others.
    """

    def __init__(self, max_missing: float = 0.068) -> None:
        self.max_missing = max_missing

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        self.missing_ = np.isnan(X).mean(axis=0)
        self.varies_ = np.fmax.reduce(X) > np.fmin.reduce(X)
        self.usable_ = self.varies_ & (self.missing_ <= self.max_missing)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        if self.usable_.any():
            return self.usable_
        return np.arange(len(self.usable_)) == np.lexsort((self.missing_, ~self.varies_))[0]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
