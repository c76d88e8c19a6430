"""Millions of small ridge logistic regressions of the same people, in float32 and in threads.

Each is scikit-learn's `LogisticRegression(C=c)`. A fit's *confidence* is the share of its training
people that it gets right, weighted as they are in the fit.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numba
import numpy as np

from alzflow.methods.lanes import LANES
from alzflow.methods.logistic_kernels import group_kernel, voxel_kernel

# Fewer problems than this are not worth a thread.
MIN_PROBLEMS_PER_THREAD = 64


class Training:
    """The labels of the first people, who are trained on. The `unseen` follow them, and are only
    predicted. Arrays by person have `padded` places."""

    def __init__(self, positive: np.ndarray, balanced: bool, unseen: int = 0) -> None:
        self.positive = positive
        self.known, self.people = len(positive), len(positive) + unseen
        self.padded = _padded(self.people)
        self.counts = np.bincount(positive, minlength=2)
        self.class_weights = self.known / 2 / self.counts if balanced else np.ones(2)
        self.signs, self.weights = np.zeros((2, self.padded), np.float32)
        self.signs[: self.known] = np.where(positive, 1, -1)
        self.weights[: self.known] = self.class_weights[positive.astype(int)]

    @property
    def prior_log_odds(self) -> float:
        return float(np.log(self.counts[1] / self.counts[0]))

    def confidence(self, hits: np.ndarray) -> np.ndarray:
        """From each class's hits. Rounding keeps 78 of 120 from counting as above 0.65."""
        negative, positive = self.class_weights / self.known
        return np.round(negative * hits[0] + positive * hits[1], 12)


class Fits(NamedTuple):
    coef: np.ndarray
    intercept: np.ndarray
    confidence: np.ndarray


def fit_voxels(
    values: np.ndarray,
    scans: np.ndarray,
    training: Training,
    c: float,
    unit: float = 1.0,
    into: tuple[np.ndarray, np.ndarray] | None = None,
) -> Fits:
    """One regression for each column of `values` (scans by voxels, bytes or float32).

    Person i's features are `unit * values[scans[i], voxel]`, and `coef` is visits by voxels.
    `into` is an array and, for each voxel, the row of it that receives everyone's probabilities.
    """
    width = values.shape[1]
    coef = np.empty((scans.shape[1] + 1, _padded(width)), np.float32)
    hits = np.empty((2, _padded(width)), np.float32)
    probabilities, places = into or (np.empty((0, 0), np.float32), np.empty(0, np.intp))
    inputs = np.ascontiguousarray(values), np.ascontiguousarray(scans), float(unit)
    problem = training.signs, training.weights, 1 / c, (coef, hits, probabilities, places)
    _in_threads(voxel_kernel, _padded(width) // LANES, *inputs, *problem)
    return Fits(coef[1:, :width], coef[0, :width], training.confidence(hits[:, :width]))


def fit_groups(
    features: np.ndarray, members: np.ndarray, starts: np.ndarray, training: Training, c: float
) -> tuple[Fits, np.ndarray]:
    """One regression for each group of rows of `features` (float32, by padded people), and its
    probability for everyone.

    Group g has the rows `members[starts[g] : starts[g + 1]]`, and `coef` follows `members`.
    """
    groups = len(starts) - 1
    coef, intercept = np.empty(len(members), np.float32), np.empty(groups, np.float32)
    hits = np.empty((2, groups), np.float32)
    probabilities = np.empty((groups, training.padded), np.float32)
    problem = training.signs, training.weights, 1 / c, (coef, intercept, hits, probabilities)
    _in_threads(group_kernel, groups, np.ascontiguousarray(features), members, starts, *problem)
    return Fits(coef, intercept, training.confidence(hits)), probabilities[:, : training.people]


def _padded(count: int) -> int:
    return -(-count // LANES) * LANES


def _in_threads(kernel: Callable[..., None], problems: int, *arguments: Any) -> None:
    threads = min(numba.config.NUMBA_NUM_THREADS, problems // MIN_PROBLEMS_PER_THREAD)  # type: ignore[attr-defined]
    if threads <= 1:
        kernel(*arguments, 0, problems)
        return
    edges = [problems * part // threads for part in range(threads + 1)]
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda first, last: kernel(*arguments, first, last), edges, edges[1:]))
