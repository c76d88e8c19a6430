"""What the tables and figures need of each fit. Features are named by their place in a list."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alzflow.evaluation.engine import Column
from alzflow.evaluation.folds import Fold
from alzflow.evaluation.metrics import confusion, fold_metrics
from alzflow.papers.sample import Sample
from alzflow.papers.sanchez2021.names import METRICS

FOLLOWED_FEATURES = 5
RANK_CHECKS = 60


class Record:
    """Of one feature set under one protocol."""

    def __init__(self, sample: Sample, title: str, columns: Sequence[Column]) -> None:
        self._sample, self._title, self._columns = sample, title, columns
        self._selections: list[dict[str, Any]] = []
        self._scores: dict[str, list[dict[str, float]]] = defaultdict(list)

    def add_selection(self, method: Pipeline) -> None:
        screen, stepwise = method["filter"], method["select"]
        search, offered = stepwise.search_, screen.get_support(indices=True)
        leaders = search.order_[:FOLLOWED_FEATURES]
        self._selections.append(
            {
                "offered": len(offered),
                "dropped": np.flatnonzero(~screen.get_support()).tolist(),
                "ranked": offered[search.order_].tolist(),
                "winning": offered[search.frequency_ > 0].tolist(),
                "frequency": search.frequency_[search.frequency_ > 0].tolist(),
                **_running_ranks(search.winners_, leaders),
                "fitness": search.fitness_.mean(axis=0).tolist(),
                "forward_scores": stepwise.forward_scores_,
                "selected": offered[stepwise.selected_].tolist(),
                "c": method["svm"].c_,
            }
        )

    def scorer(self, model: str) -> Callable[[Any, Fold, np.ndarray], None]:
        """A `watch` that keeps each fold's metrics, on both of its sides."""

        def watch(fitted: Any, fold: Fold, inputs: np.ndarray) -> None:
            for name, rows in ((model, fold.test), (f"{model}, training", fold.train)):
                self._scores[name].append(self._metrics(fitted.predict(inputs[rows]), rows))

        return watch

    def details(self, goal: float) -> dict[str, Any]:
        raw = self._sample.matrix(self._columns)
        repeated = Counter(column.feature for column in self._columns)
        return {
            "title": self._title,
            "features": [f"{b}: {f}" if repeated[f] > 1 else f for b, f in self._columns],
            "missing": np.isnan(raw).mean(axis=0).tolist(),
            "goal": goal,
            "selections": self._selections,
            "scores": dict(self._scores),
            "best_two": self._best_two(raw),
        }

    def _metrics(self, predicted: np.ndarray, rows: np.ndarray) -> dict[str, float]:
        classes = pd.Index(self._sample.task.classes)
        truth, called = map(classes.get_indexer, (self._sample.labels[rows], predicted))
        votes = np.eye(len(classes))[called, : 1 if len(classes) == 2 else None]
        found = fold_metrics(confusion(truth, called, len(classes)), truth, votes)
        return {metric: found[metric] for metric in METRICS}

    def _best_two(self, raw: np.ndarray) -> dict[str, Any]:
        """Everyone on the two features selected most often, or failing that, ranked highest."""
        selected = Counter(at for each in self._selections for at in each["selected"])
        by_merit = [*dict(selected.most_common()), *self._selections[0]["ranked"]]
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
