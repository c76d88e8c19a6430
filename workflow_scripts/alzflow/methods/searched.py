"""A grid search for any scikit-learn classifier, under the nested protocol's rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV

from alzflow.methods.tuning import encode_labels, inner_splits

INNER_FOLDS = 5


@dataclass(frozen=True)
class ShrinkingFolds:
    """A splitter whose stratified folds shrink to the smallest class."""

    folds: int
    seed: int

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for train in inner_splits(encode_labels(y)[1], self.folds, self.seed):
            # With a class of one, nobody can be held out.
            yield np.flatnonzero(train), np.flatnonzero(train if train.all() else ~train)

    def get_n_splits(self, X: Any, y: Any, groups: Any = None) -> int:
        return len(list(self.split(X, y)))


def searched(estimator: Any, grid: Mapping[str, Sequence[Any]], seed: int) -> Any:
    """The estimator, with the grid's point of best balanced accuracy. Of equals, the first wins."""
    if not grid:
        return estimator
    folds = ShrinkingFolds(INNER_FOLDS, seed)
    return GridSearchCV(
        estimator, dict(grid), scoring="balanced_accuracy", cv=folds, error_score="raise"
    )
