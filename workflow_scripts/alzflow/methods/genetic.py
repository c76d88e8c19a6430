"""Feature selection by many independent genetic searches, as in the R package GALGO."""

import warnings
from collections.abc import Sequence
from random import Random
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin, f_classif
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.evolution import Evolution, evolve
from alzflow.methods.subset_fitness import SubsetFitness
from alzflow.methods.tuning import encode_labels, inner_splits


class GeneticSelector(SelectorMixin, BaseEstimator):
    """Keeps the features that occur most often among the winners of genetic searches.

    A chromosome's fitness is the cross-validated accuracy of a Gaussian SVM on its features,
    which should be standardised. Each search has its own folds and its own sample of people.

    Parameters
    ----------
    searches : int
        Independent searches, each of which has one winner.
    size : int
        Features in a chromosome.
    population : int
        Chromosomes in a generation.
    generations : (int, int)
        The least and the most that a search takes.
    goal : float
        The fitness at which a search stops.
    c, gamma : float
        Of the SVM.
    folds : int
        Stratified folds of the fitness, or fewer if a class is smaller.
    balanced : bool
        Whether classes weigh the same, in the SVM and in its accuracy.
    sample : int or None
        The most people that a search sees; None is everyone.
    top : int
        The most features kept. A feature that is in no winner is never kept.
    random_state : int
        Seeds the searches. More searches leave the earlier ones as they were.

    Attributes
    ----------
    winners_ : ndarray of shape (searches, size)
        The column numbers of each search's best chromosome.
    frequency_ : ndarray of shape (n_features,)
        The share of the winners that hold each feature.
    order_ : ndarray
        The kept columns, the most frequent first. The larger F statistic wins a tie.
    fitness_ : ndarray of shape (searches, generations)
        The best fitness so far. A search that has stopped keeps its last value.
    """

    def __init__(
        self,
        searches: int = 300,
        size: int = 5,
        population: int = 20,
        generations: Sequence[int] = (10, 200),
        goal: float = 0.9,
        c: float = 1.0,
        gamma: float = 0.2,
        folds: int = 3,
        balanced: bool = True,
        sample: int | None = 100,
        top: int = 50,
        random_state: int = 0,
    ) -> None:
        self.searches = searches
        self.size = size
        self.population = population
        self.generations = generations
        self.goal = goal
        self.c = c
        self.gamma = gamma
        self.folds = folds
        self.balanced = balanced
        self.sample = sample
        self.top = top
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float)
        for name in ("searches", "size", "population", "c", "gamma", "top"):
            if not getattr(self, name) > 0:
                raise ValueError(f"{name} must be above 0, and is {getattr(self, name)}.")
        _, labels = encode_labels(y)
        streams = np.random.default_rng(self.random_state).spawn(self.searches)
        runs = [self._search(X, labels, stream) for stream in streams]
        longest = max(len(run.history) for run in runs)
        self.fitness_ = np.array(
            [run.history + run.history[-1:] * (longest - len(run.history)) for run in runs]
        )
        self.winners_ = np.array([run.winner for run in runs])
        self.frequency_ = np.bincount(self.winners_.ravel(), minlength=X.shape[1]) / len(runs)
        with warnings.catch_warnings(action="ignore"):  # a constant feature is no fault here
            separation = np.nan_to_num(f_classif(X, labels)[0])
        order = np.lexsort((-separation, -self.frequency_))
        self.order_ = order[: min(self.top, np.count_nonzero(self.frequency_))]
        return self

    def fitness_on(
        self, X: np.ndarray, labels: np.ndarray, trains: Sequence[np.ndarray]
    ) -> SubsetFitness:
        """What scores subsets of the columns of `X`, in folds with these training masks."""
        return SubsetFitness(X, labels, trains, self.c, self.gamma, self.balanced)

    def _search(self, X: np.ndarray, labels: np.ndarray, stream: np.random.Generator) -> Evolution:
        rows = stratified_sample(labels, self.sample or len(labels), self.folds, stream)
        for_folds, for_breeding = stream.integers(2**32, size=2).tolist()
        trains = inner_splits(labels[rows], self.folds, for_folds)
        return evolve(
            self.fitness_on(X[rows], labels[rows], trains),
            X.shape[1],
            self.size,
            self.population,
            self.generations,
            self.goal,
            Random(for_breeding),
        )

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.frequency_)), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def stratified_sample(
    labels: np.ndarray, size: int, least: int, stream: np.random.Generator
) -> np.ndarray:
    """The sorted rows of `size` people in the classes' proportions.

    No class gets fewer than `least` (or all that it has), even if `size` is then exceeded.
    """
    counts = np.bincount(labels)
    if size >= len(labels):
        return np.arange(len(labels))
    quota, floor = counts * size / len(labels), np.minimum(counts, least)
    taken = np.maximum(quota.astype(int), floor)
    while taken.sum() < size:
        taken[np.argmax(quota - taken)] += 1
    while taken.sum() > max(size, floor.sum()):
        taken[np.argmax(taken - floor)] -= 1
    members = (np.flatnonzero(labels == label) for label in range(len(counts)))
    drawn = [stream.permutation(rows)[:count] for rows, count in zip(members, taken, strict=True)]
    return np.sort(np.concatenate(drawn))
