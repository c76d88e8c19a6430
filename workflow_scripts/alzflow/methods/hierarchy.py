"""Classifiers of voxel intensities over time: the hierarchy, and one regression in its place."""

import copy
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from alzflow.methods.batched_logistic import Training
from alzflow.methods.hierarchy_levels import Ascent, Penalties, Setting
from alzflow.methods.tuning import encode_labels, inner_splits
from alzflow.methods.voxel_series import VoxelSeries
from alzflow.methods.wide_logistic import WideLogistic


class _VoxelClassifier(ClassifierMixin, BaseEstimator):
    series: VoxelSeries | None

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, labels = encode_labels(y)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported.")
        # BLAS may add in another order when it has more threads.
        with _thread_pools().limit(limits=1, user_api="blas"):
            self._fit(*self._people(X), labels == 1)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        series, people = self._people(validate_data(self, X, reset=False, dtype=float))
        return np.array([self._score(series, person) for person in people])

    def predict_proba(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return expit(np.column_stack([-scores, scores]))

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _people(self, X: np.ndarray) -> tuple[VoxelSeries, np.ndarray]:
        if self.series is None:
            return VoxelSeries.of_table(X), np.arange(len(X))
        if X.shape[1] != 1 or not np.isin(X, np.arange(len(self.series.scans))).all():
            raise ValueError("With `series`, X must be one column of its people's numbers.")
        return self.series, X[:, 0].astype(int)

    def _fit(self, series: VoxelSeries, people: np.ndarray, positive: np.ndarray) -> None:
        raise NotImplementedError

    def _score(self, series: VoxelSeries, person: int) -> float:
        raise NotImplementedError


class VoxelHierarchy(_VoxelClassifier):
    """A logistic regression for each voxel, one for each patch of voxels, and one of the patches.

    A classifier's confidence is its accuracy on its training people. A voxel is selected if its
    confidence is above `t_s`. Voxels and patches above `t_h` pass their probabilities up. If
    nothing reaches the top, the prediction is the training people's prior.

    Parameters
    ----------
    series : VoxelSeries, optional
        The scans; X is then one column of people's numbers in it. Without it, X holds the
        intensities of one visit, and a patch is `w` neighbouring columns.
    settings : sequence of (t_s, t_h, w)
        The inner folds choose among them, and the first wins a tie.
    c : (float, float, float)
        scikit-learn's C at the voxel, patch and image levels.
    balanced : bool
        Whether the classes weigh the same in every fit, confidence and inner score.
    folds, random_state : int
        Of the inner cross-validation.
    keep_all : bool
        Also train the settings that were not chosen, for `with_setting`.

    Attributes
    ----------
    setting_ : Setting
    inner_scores_ : array, the mean inner accuracy of each setting; empty if there is only one
    levels_ : Levels, the plain arrays that predict; `levels_.shortfall` tells of an empty level
    selection_confidence_ : array, by voxel
    """

    def __init__(
        self,
        series: VoxelSeries | None = None,
        settings: Sequence[tuple[float, float, int]] = ((0.65, 0.5, 5),),
        c: tuple[float, float, float] = (1.0, 1.0, 1.0),
        balanced: bool = True,
        folds: int = 5,
        random_state: int = 0,
        keep_all: bool = False,
    ) -> None:
        self.series = series
        self.settings = settings
        self.c = c
        self.balanced = balanced
        self.folds = folds
        self.random_state = random_state
        self.keep_all = keep_all

    def with_setting(self, setting: Setting) -> Self:
        """The fitted hierarchy as it is under another of its `settings`."""
        other = copy.copy(self)
        other.setting_, other.levels_ = setting, self._trained[setting]
        return other

    def _fit(self, series: VoxelSeries, people: np.ndarray, positive: np.ndarray) -> None:
        settings = [Setting(*setting) for setting in self.settings]
        self.inner_scores_, self.setting_ = np.empty(0), settings[0]
        if len(settings) > 1 and np.bincount(positive).min() > 1:
            splits = inner_splits(positive.astype(int), self.folds, self.random_state)
            scores = [self._validate(series, people, positive, train, settings) for train in splits]
            self.inner_scores_ = np.mean(scores, axis=0)
            self.setting_ = settings[self.inner_scores_.round(9).argmax()]
        ascent = Ascent(series, people, Training(positive, self.balanced), Penalties(*self.c))
        self._trained = ascent.levels(settings if self.keep_all else [self.setting_])
        self.levels_ = self._trained[self.setting_]
        self.selection_confidence_ = ascent.selection_confidence

    def _validate(
        self,
        series: VoxelSeries,
        people: np.ndarray,
        positive: np.ndarray,
        train: np.ndarray,
        settings: list[Setting],
    ) -> np.ndarray:
        hidden = positive[~train]
        training = Training(positive[train], self.balanced, unseen=len(hidden))
        ordered = np.concatenate([people[train], people[~train]])
        ascent = Ascent(series, ordered, training, Penalties(*self.c))
        right = np.equal(ascent.unseen_are_positive(settings), hidden)
        return np.average(
            right, axis=1, weights=Training(hidden, self.balanced).weights[: len(hidden)]
        )

    def _score(self, series: VoxelSeries, person: int) -> float:
        return self.levels_.score(series, person)


class SelectedVoxelLogistic(_VoxelClassifier):
    """One logistic regression on every intensity of the voxels that `VoxelHierarchy` selects.

    Parameters
    ----------
    series, balanced
        As for `VoxelHierarchy`.
    t_s : float
    voxel_c, c : float
        scikit-learn's C of the regressions that select voxels, and of the final one.

    Attributes
    ----------
    voxels_ : array of the selected voxels; if it is empty, the prediction is the prior
    coef_ : array, time points by selected voxels
    intercept_ : float
    """

    def __init__(
        self,
        series: VoxelSeries | None = None,
        t_s: float = 0.65,
        voxel_c: float = 1.0,
        c: float = 1.0,
        balanced: bool = True,
    ) -> None:
        self.series = series
        self.t_s = t_s
        self.voxel_c = voxel_c
        self.c = c
        self.balanced = balanced

    def _fit(self, series: VoxelSeries, people: np.ndarray, positive: np.ndarray) -> None:
        training, visits = Training(positive, self.balanced), series.scans.shape[1]
        fits = series.selection_fits(people, training, self.voxel_c)
        self.voxels_ = np.flatnonzero(np.concatenate([fit.confidence > self.t_s for fit in fits]))
        self.coef_, self.intercept_ = np.empty((visits, 0)), training.prior_log_odds
        if len(self.voxels_) == 0:
            return
        model = WideLogistic(training, self.c)
        for features in self._features(series, people):
            model.add(features)
        model.solve()
        parts = map(model.coefficients, self._features(series, people))
        self.coef_ = np.hstack([part.reshape(visits, -1) for part in parts])
        self.intercept_ = model.intercept

    def _features(self, series: VoxelSeries, people: np.ndarray) -> Iterator[np.ndarray]:
        for planes in series.chunks(series.scans[people].size):
            start, stop = np.searchsorted(self.voxels_, series.plane_starts[list(planes)])
            if start < stop:
                yield (
                    series.intensities(people, self.voxels_[start:stop]).reshape(len(people), -1).T
                )

    def _score(self, series: VoxelSeries, person: int) -> float:
        if len(self.voxels_) == 0:
            return self.intercept_
        return float(
            np.sum(series.intensities(person, self.voxels_) * self.coef_) + self.intercept_
        )


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
