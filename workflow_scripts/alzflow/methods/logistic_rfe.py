"""Recursive feature elimination by logistic regression."""

from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.tuning import encode_labels


class LogisticRfe(SelectorMixin, BaseEstimator):
    """Drops the features with the smallest weights in an L2 logistic regression, again and again.

    scikit-learn's `RFE` drops the same number every time, which for a thousand SNPs is either slow
    or coarse at the end. With three or more classes, each is fitted against the rest.

    Parameters
    ----------
    keep : int
        How many features are left in the end.
    share : float
        The share of those left that goes in each step. At least one does.
    balanced : bool
        Whether the classes weigh the same.

    Attributes
    ----------
    selected_ : ndarray of int
        The columns kept, in their order.
    """

    def __init__(self, keep: int = 5, share: float = 0.25, balanced: bool = True) -> None:
        self.keep = keep
        self.share = share
        self.balanced = balanced

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        classes, labels = encode_labels(y)
        targets = [labels] if len(classes) == 2 else np.eye(len(classes), dtype=int)[:, labels]
        # liblinear penalises the intercept, of which centred features need little.
        centred = X - X.mean(axis=0)
        model = LogisticRegression(solver="liblinear", random_state=0)
        problems = [
            (target, len(target) / (2 * np.bincount(target)[target]) if self.balanced else None)
            for target in targets
        ]
        left = np.arange(X.shape[1])
        with config_context(assume_finite=True, skip_parameter_validation=True):
            while len(left) > self.keep:
                features = centred[:, left]
                weights = [model.fit(features, *problem).coef_[0] for problem in problems]
                weakest_first = np.argsort(np.square(weights).sum(axis=0), kind="stable")
                going = min(max(int(self.share * len(left)), 1), len(left) - self.keep)
                left = np.delete(left, weakest_first[:going])
        self.selected_ = left
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)
