"""What the tables and figures need of each fit. Features are named by their place in a list."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alzflow.evaluation.engine import Column
from alzflow.evaluation.folds import Fold
from alzflow.evaluation.metrics import confusion, fold_metrics
from alzflow.papers.sample import Sample
from alzflow.papers.sanchez2021.names import METRICS, MODEL

FOLLOWED_FEATURES = 5
RANK_CHECKS = 60


class InFold(NamedTuple):
    """`selection` is None where the features were chosen before the folds."""

    selection: dict[str, Any] | None
    held_out: dict[str, float]
    training: dict[str, float]


def selection_of(method: Pipeline) -> dict[str, Any]:
    screen, stepwise = method["filter"], method["select"]
    search, offered = stepwise.search_, screen.get_support(indices=True)
    return {
        "offered": len(offered),
        "dropped": np.flatnonzero(~screen.get_support()).tolist(),
        "ranked": offered[search.order_].tolist(),
        "winning": offered[search.frequency_ > 0].tolist(),
        "frequency": search.frequency_[search.frequency_ > 0].tolist(),
        **_running_ranks(search.winners_, search.order_[:FOLLOWED_FEATURES]),
        "fitness": search.fitness_.mean(axis=0).tolist(),
        "forward_scores": stepwise.forward_scores_,
        "selected": offered[stepwise.selected_].tolist(),
        "c": method["svm"].c_,
    }


class Record:
    """Of one feature set. `beforehand` is its selection, if that is made ahead of the folds."""

    def __init__(self, sample: Sample, title: str, columns: Sequence[Column]) -> None:
        self._sample, self._title, self._columns = sample, title, columns
        self.beforehand: dict[str, Any] | None = None

    def watch(self, fitted: Any, fold: Fold, inputs: np.ndarray) -> InFold:
        sides = (self._metrics(fitted.predict(inputs[at]), at) for at in (fold.test, fold.train))
        return InFold(None if self.beforehand else selection_of(fitted), *sides)

    def details(self, goal: float, by_model: Mapping[str, list[InFold]]) -> dict[str, Any]:
        raw = self._sample.matrix(self._columns)
        repeated = Counter(column.feature for column in self._columns)
        selections = [fold.selection for fold in by_model[MODEL] if fold.selection]
        selections = [self.beforehand] if self.beforehand else selections
        scores = {}
        for model, folds in by_model.items():
            scores[model] = [fold.held_out for fold in folds]
            scores[f"{model}, training"] = [fold.training for fold in folds]
        return {
            "title": self._title,
            "features": [f"{b}: {f}" if repeated[f] > 1 else f for b, f in self._columns],
            "missing": np.isnan(raw).mean(axis=0).tolist(),
            "goal": goal,
            "selections": selections,
            "scores": scores,
            "best_two": self._best_two(raw, selections),
        }

    def _metrics(self, predicted: np.ndarray, rows: np.ndarray) -> dict[str, float]:
        classes = pd.Index(self._sample.task.classes)
        truth, called = map(classes.get_indexer, (self._sample.labels[rows], predicted))
        votes = np.eye(len(classes))[called, : 1 if len(classes) == 2 else None]
        found = fold_metrics(confusion(truth, called, len(classes)), truth, votes)
        return {metric: found[metric] for metric in METRICS}

    def _best_two(self, raw: np.ndarray, selections: list[dict[str, Any]]) -> dict[str, Any]:
        """Everyone on the two features selected most often, or failing that, ranked highest."""
        selected = Counter(at for each in selections for at in each["selected"])
        by_merit = [*dict(selected.most_common()), *selections[0]["ranked"]]
        pair = list(dict.fromkeys(by_merit))[:2]
        values = raw[:, pair]
        known = ~np.isnan(values).any(axis=1)
        # Sorted, so that no point can be matched with the list of participants.
        points = {
            name: sorted(values[known & (self._sample.labels == name)].tolist())
            for name in self._sample.task.classes
        }
        return {"features": pair, "points": points}


def _running_ranks(winners: np.ndarray, leaders: np.ndarray) -> dict[str, list]:
    """The leaders' ranks after so many searches. Equals share the better rank."""
    after = np.unique(np.linspace(1, len(winners), RANK_CHECKS).round().astype(int))
    tallies = (np.bincount(winners[:n].ravel(), minlength=winners.max() + 1) for n in after)
    ranks = np.array([1 + (tally[:, None] > tally[leaders]).sum(axis=0) for tally in tallies])
    return {"searches": after.tolist(), "ranks": ranks.T.tolist()}
