"""Forward selection along a ranking, then backward elimination."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.evolution import Fitness
from alzflow.methods.genetic import GeneticSelector
from alzflow.methods.tuning import encode_labels, inner_splits


class StepwiseSelector(SelectorMixin, BaseEstimator):
    """Reduces the features that a genetic search ranks first to a compact set.

    Sets are scored by the search's own fitness, on all the training people.

    Parameters
    ----------
    search : GeneticSelector or None
        None is `GeneticSelector()`.
    repeats : int
        The score is a mean over this many draws of the search's folds.
    tolerance : float
        How far elimination may bring the score below the best that was reached.
    random_state : int
        Seeds the folds.

    Attributes
    ----------
    search_ : GeneticSelector
        The fitted search.
    forward_scores_ : list of float
        The score of each of `search_.order_`, tried together with those kept before it.
    forward_ : list of int
        The columns that forward selection kept.
    selected_ : list of int
        Those that elimination left, in the order of their rank.
    score_ : float
        Their score. They were chosen by it, so it is too high as an estimate of accuracy.
    """

    def __init__(
        self,
        search: GeneticSelector | None = None,
        repeats: int = 10,
        tolerance: float = 0.01,
        random_state: int = 0,
    ) -> None:
        self.search = search
        self.repeats = repeats
        self.tolerance = tolerance
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        _, labels = encode_labels(y)
        search = self.search_ = clone(self.search or GeneticSelector()).fit(X, labels)
        seeds = np.random.default_rng(self.random_state).integers(2**32, size=self.repeats)
        trains = [train for seed in seeds for train in inner_splits(labels, search.folds, seed)]
        fitness = search.fitness_on(X, labels, trains)
        self.forward_, self.forward_scores_ = select_forward(fitness, search.order_.tolist())
        self.selected_, self.score_ = eliminate_backward(fitness, self.forward_, self.tolerance)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.search_.frequency_)), self.selected_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def select_forward(fitness: Fitness, ranked: Sequence[int]) -> tuple[list[int], list[float]]:
    """Keep each feature in turn if it raises the score. Returns those kept, and every score."""
    kept: list[int] = []
    scores: list[float] = []
    for feature in ranked:
        (score,) = fitness([(*kept, feature)])
        if score > max(scores, default=-1.0):
            kept.append(feature)
        scores.append(score)
    return kept, scores


def eliminate_backward(
    fitness: Fitness, features: Sequence[int], tolerance: float
) -> tuple[list[int], float]:
    """Drop the least missed feature, the later of equals, while the score stays near its best."""
    kept = tuple(features)
    (score,) = fitness([kept])
    best = score
    while len(kept) > 1:
        smaller = [kept[:at] + kept[at + 1 :] for at in reversed(range(len(kept)))]
        scores = fitness(smaller)
        if max(scores) < best - tolerance:
            break
        score = max(scores)
        kept, best = smaller[scores.index(score)], max(best, score)
    return list(kept), score
