"""Stratified folds of participants."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold


@dataclass(frozen=True)
class Fold:
    """Row numbers, in the order of the participants' names. `repeat` and `number` count from 1."""

    repeat: int
    number: int
    train: np.ndarray
    test: np.ndarray


def make_folds(
    participants: np.ndarray, labels: np.ndarray, folds: int, repeats: int, seed: int
) -> list[Fold]:
    """Folds that depend on the participants, their labels and the seed, and not on row order."""
    if len(set(participants)) < len(participants):
        raise ValueError("A participant has two rows, and could be on both sides of a split.")
    by_name = np.argsort(participants)
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return [
        Fold(index // folds + 1, index % folds + 1, by_name[train], by_name[test])
        for index, (train, test) in enumerate(splitter.split(by_name, labels[by_name]))
    ]
