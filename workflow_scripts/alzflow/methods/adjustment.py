"""Removing the linear effects of covariates from features."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.voxel_statistics import usable_covariates

# Values that differ by less than this share of their size differ by rounding error.
ROUNDING = 1e-10


class CovariateAdjuster(TransformerMixin, BaseEstimator):
    """Subtracts from each feature what a linear model ascribes to the covariates, and z-scores it.

    A gap in a feature or a covariate gets the training mean. A feature of which the covariates
    leave nothing becomes zero.

    Parameters
    ----------
    n_covariates : int
        The last so many columns of X are the covariates, and are not returned.
    keep_classes : bool
        Fit with the class in the model, so that a difference between classes is not ascribed to
        a covariate on which they also differ. `transform` never uses the class.

    Attributes
    ----------
    coef_ : ndarray of shape (n_covariates, n_features)
        The slopes, which are zero for a dropped covariate.
    centre_ : ndarray
        The covariates' means.
    mean_, scale_ : ndarray
        The result is `(features - (covariates - centre_) @ coef_ - mean_) * scale_`.
    dropped_covariates_ : dict
        Why each covariate that was not used could not be, by its number.
    """

    def __init__(self, n_covariates: int = 0, keep_classes: bool = True) -> None:
        self.n_covariates = n_covariates
        self.keep_classes = keep_classes

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.keep_classes:
            X, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
            labels = np.unique(y, return_inverse=True)[1]
        else:
            X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
            labels = np.zeros(len(X), int)
        features, covariates = np.hsplit(X, [X.shape[1] - self.n_covariates])
        self.dropped_covariates_ = usable_covariates(covariates, labels)[1]
        used = [at for at in range(self.n_covariates) if at not in self.dropped_covariates_]
        self.centre_ = _known_mean(covariates)
        centred = np.nan_to_num(covariates - self.centre_)
        design = np.column_stack([centred[:, used], np.eye(labels.max() + 1)[labels]])

        known = ~np.isnan(features)
        alike: dict[bytes, list[int]] = {}
        for column, rows in enumerate(known.T):
            alike.setdefault(rows.tobytes(), []).append(column)
        self.coef_ = np.zeros((self.n_covariates, features.shape[1]))
        for columns in alike.values():
            rows = known[:, columns[0]]
            if rows.sum() > design.shape[1]:
                terms = np.linalg.lstsq(design[rows], features[np.ix_(rows, columns)])[0]
                self.coef_[np.ix_(used, columns)] = terms[: len(used)]

        adjusted = features - centred @ self.coef_
        self.mean_ = _known_mean(adjusted)
        spread = np.sqrt(_known_mean(np.square(adjusted - self.mean_)))
        varies = spread > ROUNDING * _known_mean(np.abs(features))
        self.scale_ = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        features, covariates = np.hsplit(X, [len(self.mean_)])
        adjusted = features - np.nan_to_num(covariates - self.centre_) @ self.coef_
        return np.nan_to_num(adjusted - self.mean_) * self.scale_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = self.keep_classes
        return tags


def _known_mean(values: np.ndarray) -> np.ndarray:
    """Zero for a column with no value."""
    return np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
