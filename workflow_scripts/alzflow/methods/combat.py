"""ComBat (Johnson et al. 2007, Fortin et al. 2018), fitted on some people and applied to others."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

MIN_SITE_SIZE = 10
_MAX_ITERATIONS = 1000
_TOLERANCE = 1e-8
# A spread below this, in the unit at hand, is rounding error.
_NEGLIGIBLE = 1e-10


class ComBat(TransformerMixin, BaseEstimator):
    """Removes each site's shift and scale from features, with parametric empirical Bayes.

    X holds the features, then `n_covariates` columns whose linear effects are kept, and last a
    number that stands for the site. The output is the features. Labels are never looked at.
    A missing feature stays missing, and a missing covariate counts as the training mean.

    Parameters
    ----------
    n_covariates : int
    groups : lists of column numbers, or None
        The features of a group share their priors, and those in no group pass unchanged. None is
        one group of all. A group of one feature gets the site's own mean and variance.
    min_site_size : int
        Sites with fewer training people are pooled as one. If the pool has fewer too, its people
        pass unchanged.
    pool_unseen : bool
        Whether a site with no training people counts as a small one. Otherwise it is an error.

    Attributes
    ----------
    sites_, batches_ : ndarray
        The training sites, and each one's row of `shift_` and `scale_`. Row 0 is the pool's.
    covariate_means_, coef_, intercept_ : ndarray
        A person's expected features are `(covariates - covariate_means_) @ coef_ + intercept_`.
    shift_, scale_ : ndarray
        The output is `expected + (features - expected - shift_[batch]) / scale_[batch]`.
    """

    def __init__(
        self,
        n_covariates: int = 0,
        groups: Sequence[Sequence[int]] | None = None,
        min_site_size: int = MIN_SITE_SIZE,
        pool_unseen: bool = False,
    ) -> None:
        self.n_covariates = n_covariates
        self.groups = groups
        self.min_site_size = min_site_size
        self.pool_unseen = pool_unseen

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(
            self,
            X,
            dtype=float,
            ensure_all_finite="allow-nan",
            ensure_min_features=self.n_covariates + 2,
        )
        features, covariates, sites = self._parts(X)
        self.sites_, sizes = np.unique(sites, return_counts=True)
        large = sizes >= self.min_site_size
        self.batches_ = np.cumsum(large) * large
        self.covariate_means_ = _means(covariates, np.ones((1, len(X))))[0]

        width, n_batches = features.shape[1], int(large.sum()) + 1
        self.coef_, self.intercept_ = np.zeros((self.n_covariates, width)), np.zeros(width)
        self.shift_, self.scale_ = np.zeros((n_batches, width)), np.ones((n_batches, width))
        members = self._batches(sites) == np.arange(n_batches)[:, None]
        adjusted = np.flatnonzero(members.sum(axis=1) >= self.min_site_size)
        if len(adjusted) > 1:
            rows = members[adjusted].any(axis=0)
            known = features[rows], self._centred(covariates[rows]), members[adjusted][:, rows]
            for group in [range(width)] if self.groups is None else self.groups:
                self._fit_group(np.array(group), adjusted, *known)
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        features, covariates, sites = self._parts(X)
        batches = self._batches(sites)
        expected = self._centred(covariates) @ self.coef_ + self.intercept_
        return expected + (features - expected - self.shift_[batches]) / self.scale_[batches]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _parts(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        width = X.shape[1] - self.n_covariates - 1
        return X[:, :width], X[:, width:-1], X[:, -1]

    def _centred(self, covariates: np.ndarray) -> np.ndarray:
        return np.nan_to_num(covariates - self.covariate_means_)

    def _batches(self, sites: np.ndarray) -> np.ndarray:
        at = np.searchsorted(self.sites_, sites).clip(max=len(self.sites_) - 1)
        seen = self.sites_[at] == sites
        if not (self.pool_unseen or seen.all()):
            raise ValueError(f"ComBat was not fitted on the site {sites[~seen][0]:g}.")
        return np.where(seen, self.batches_[at], 0)

    def _fit_group(
        self,
        columns: np.ndarray,
        batches: np.ndarray,
        features: np.ndarray,
        covariates: np.ndarray,
        members: np.ndarray,
    ) -> None:
        values, members = features[:, columns], members.astype(float)
        everyone = np.ones((1, len(values)))
        coef = _within_batch_slopes(values, covariates, members)
        rest = values - covariates @ coef
        intercept = _means(rest, everyone)[0]
        means = _means(rest, members)
        squares = members @ np.nan_to_num(rest - members.T @ means) ** 2
        counts = members @ ~np.isnan(values)
        spread = np.sqrt(squares.sum(axis=0) / counts.sum(axis=0).clip(1))
        varies = spread > _NEGLIGIBLE * np.abs(intercept)
        self.coef_[:, columns], self.intercept_[columns] = coef, intercept
        for batch, n, mean, square in zip(batches, counts, means, squares, strict=True):
            if (usable := varies & (n > 1)).any():
                unit, n = spread[usable], n[usable]
                shift, variance = _shrunk(
                    (mean - intercept)[usable] / unit, square[usable] / unit**2 / (n - 1), n
                )
                self.shift_[batch, columns[usable]] = shift * unit
                self.scale_[batch, columns[usable]] = np.sqrt(variance)


def _means(values: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each row of `members`, the mean of its people's known values, or 0 without any."""
    return members @ np.nan_to_num(values) / (members @ ~np.isnan(values)).clip(1)


def _within_batch_slopes(
    values: np.ndarray, covariates: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """Least squares beside an intercept for each batch, on the people who have each feature."""
    slopes = np.zeros((covariates.shape[1], values.shape[1]))
    patterns, pattern_of = np.unique(~np.isnan(values), axis=1, return_inverse=True)
    for number, rows in enumerate(patterns.T):
        columns, own = np.flatnonzero(pattern_of == number), members[:, rows]
        design = covariates[rows] - own.T @ _means(covariates[rows], own)
        # A covariate that only tells batches apart is left with rounding error, and gets no slope.
        design[np.abs(design) < _NEGLIGIBLE] = 0
        slopes[:, columns] = np.linalg.pinv(design) @ values[np.ix_(rows, columns)]
    return slopes


def _shrunk(mean: np.ndarray, variance: np.ndarray, n: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One batch's posterior means and variances, under normal and inverse gamma priors whose
    moments are those of its standardised features."""
    variance = np.where(variance > _NEGLIGIBLE, variance, 1)
    if len(mean) == 1:
        return mean, variance
    centre, width = mean.mean(), mean.var(ddof=1)
    shape = 2 + variance.mean() ** 2 / max(variance.var(ddof=1), _NEGLIGIBLE)
    rate = variance.mean() * (shape - 1)
    spread = variance
    for _ in range(_MAX_ITERATIONS):
        shift = (width * n * mean + spread * centre) / (width * n + spread)
        squares = (n - 1) * variance + n * (mean - shift) ** 2
        before, spread = spread, (squares / 2 + rate) / (n / 2 + shape - 1)
        if np.abs(spread / before - 1).max() < _TOLERANCE:
            break
    return shift, spread
