"""Stratified folds of participants, or of whole sites."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedGroupKFold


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
    by_name = _by_name(participants)
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return [
        Fold(index // folds + 1, index % folds + 1, by_name[train], by_name[test])
        for index, (train, test) in enumerate(splitter.split(by_name, labels[by_name]))
    ]


def make_site_folds(
    participants: np.ndarray, labels: np.ndarray, sites: np.ndarray, folds: int, seed: int
) -> list[Fold]:
    """One repeat that keeps each site whole, in as many folds, up to `folds`, as leave every class
    in every fold. Empty if not even two do.

    Repeats would deal out the sites almost alike, and narrow the intervals for nothing.
    """
    by_name = _by_name(participants)
    for count in range(min(folds, len(set(sites))), 1, -1):
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        splits = splitter.split(by_name, labels[by_name], sites[by_name])
        made = [
            Fold(1, number, by_name[train], by_name[test])
            for number, (train, test) in enumerate(splits, start=1)
        ]
        if all(set(labels[fold.test]) == set(labels) for fold in made):
            return made
    return []


def _by_name(participants: np.ndarray) -> np.ndarray:
    if len(set(participants)) < len(participants):
        raise ValueError("A participant has two rows, and could be on both sides of a split.")
    return np.argsort(participants)
