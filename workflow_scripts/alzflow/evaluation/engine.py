"""Cross-validation: the one place where a model meets held-out people."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import roc_curve

from alzflow.evaluation.folds import Fold
from alzflow.evaluation.metrics import score_columns


class Column(NamedTuple):
    block: str
    feature: str


@dataclass(frozen=True)
class Model:
    """An unfitted scikit-learn classifier, and its `inputs`, with one row per participant.

    `variants` derives further fitted classifiers, by name, from a fitted one. `watch` is shown
    each fold's fit and everyone's inputs, and returns what the tables and figures need of it: a
    small value that can be pickled, since folds may run in separate jobs. `columns` name the
    inputs where they are raw. `threshold_on_test` is a leak that published protocols use: two
    classes are cut at the Youden point of the held-out people's own ROC curve.
    """

    features: str
    name: str
    estimator: Any
    inputs: np.ndarray
    headline: bool = False
    variants: Callable[[Any], Mapping[str, Any]] | None = None
    watch: Callable[[Any, Fold, np.ndarray], Any] | None = None
    columns: Sequence[Column] = ()
    threshold_on_test: bool = False


class Outcome(NamedTuple):
    """One model in one fold: its predictions, by column, and what its `watch` returned."""

    features: str
    model: str
    rows: dict[str, Any]
    watched: Any


def fit_fold(model: Model, labels: np.ndarray, fold: Fold) -> Any:
    return clone(model.estimator).fit(model.inputs[fold.train], labels[fold.train])


def cross_validate(
    models: Sequence[Model],
    folds: Sequence[Fold],
    participants: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[str],
) -> pd.DataFrame:
    """Every held-out prediction. `classes` has the positive class first."""
    people = participants, labels, classes
    return predictions_of(each for fold in folds for each in run_fold(models, fold, *people))


def run_fold(
    models: Sequence[Model],
    fold: Fold,
    participants: np.ndarray,
    labels: np.ndarray,
    classes: Sequence[str],
) -> list[Outcome]:
    """A fold's models run together, so that they can share its costly steps."""
    outcomes = []
    for model in models:
        own, held_out = fit_fold(model, labels, fold), model.inputs[fold.test]
        watched = model.watch(own, fold, model.inputs) if model.watch else None
        variants = model.variants(own) if model.variants else {}
        for name, fitted in {model.name: own, **variants}.items():
            scores = scores_of(fitted, held_out, classes)
            if model.threshold_on_test and len(classes) == 2:
                predicted = _at_youden_point(scores["score"], labels[fold.test], classes)
            else:
                predicted = fitted.predict(held_out)
            rows = {
                "repeat": fold.repeat,
                "fold": fold.number,
                "participant": participants[fold.test],
                "truth": labels[fold.test],
                "predicted": predicted,
                **scores,
            }
            outcomes.append(
                Outcome(model.features, name, rows, watched if name == model.name else None)
            )
    return outcomes


def predictions_of(outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """By model, and then in the order given."""
    by_model: dict[tuple[str, str], list[pd.DataFrame]] = {}
    for features, model, rows, _ in outcomes:
        frame = pd.DataFrame({"features": features, "model": model, **rows})
        by_model.setdefault((features, model), []).append(frame)
    return pd.concat([rows for frames in by_model.values() for rows in frames], ignore_index=True)


def _at_youden_point(scores: np.ndarray, truth: np.ndarray, classes: Sequence[str]) -> np.ndarray:
    false_rate, true_rate, thresholds = roc_curve(truth == classes[0], scores)
    return np.where(scores >= thresholds[np.argmax(true_rate - false_rate)], *classes)


def scores_of(fitted: Any, inputs: np.ndarray, classes: Sequence[str]) -> dict[str, np.ndarray]:
    """By the names of `score_columns`."""
    if hasattr(fitted, "decision_function"):
        scores = fitted.decision_function(inputs)
    else:
        scores = fitted.predict_proba(inputs)
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    by_class = dict(zip(fitted.classes_, scores.T, strict=True))
    return {column: by_class[name] for name, column in score_columns(classes).items()}
