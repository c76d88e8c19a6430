"""Fits a paper's nested headline estimator to a task's whole sample, and saves it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

from alzflow.evaluation.engine import Column, Outcome, predictions_of, run_fold, scores_of
from alzflow.evaluation.metrics import score_columns
from alzflow.evaluation.scoring import metrics_by_fold
from alzflow.methods.calibration import ScoreCalibrator
from alzflow.papers.fitting import headline_of, make_plan, make_request
from alzflow.papers.harmonising import SITE, site_names
from alzflow.papers.huang2017.inputs import time_points
from alzflow.papers.plan import Request, Unsupported
from alzflow.papers.sample import VOXEL_BLOCKS
from alzflow.prediction.card import COVARIATES, Card
from alzflow.prediction.freezing import freeze
from alzflow.prediction.marks import training_marks
from alzflow.prediction.origins import SOURCE, UNSTATED
from alzflow.prediction.saved import SavedModel
from alzflow.prediction.study_data import StudyData

_ICV = Column(COVARIATES, "icv")


def save_model(
    paper: str,
    classes: Sequence[str],
    settings: Mapping[str, Any],
    evaluation: Mapping[str, Any],
    seed: int,
    output: Path,
    data: StudyData,
) -> None:
    """A task that cannot run gets a card that says why."""
    request = final_request(paper, classes, settings, evaluation, seed, data)
    card = Card(
        paper, list(classes), request.sample.counts, data.simulated, settings=dict(settings)
    )
    try:
        request.require_enough_people()
        fit_model(card, request, data)[0].save(output)
    except Unsupported as reason:
        replace(card, skipped=str(reason)).save(output, b"")


def final_request(
    paper: str,
    classes: Sequence[str],
    settings: Mapping[str, Any],
    evaluation: Mapping[str, Any],
    seed: int,
    data: StudyData,
) -> Request:
    """The nested protocol's people, and the folds of its first repeat."""
    files = data.visits, data.blocks
    request = make_request(paper, classes, "nested", settings, evaluation, seed, *files)
    return replace(request, repeats=1, quick=True)


def fit_model(card: Card, request: Request, data: StudyData) -> tuple[SavedModel, Any]:
    """The model, and the estimator that it was frozen from."""
    sample, classes = request.sample, card.classes
    model, folds = headline_of(make_plan(card.paper, request))
    model = replace(model, watch=lambda own, fold, inputs: _unit(own, inputs[fold.train], classes))
    people = sample.participants, sample.labels, classes
    outcomes = [each for fold in folds for each in run_fold([model], fold, *people)]
    fitted = clone(model.estimator).fit(model.inputs, sample.labels)
    steps, places = freeze(fitted, len(model.columns), classes)
    # A covariate may be an input twice over: of ComBat, and of the model behind it.
    used = {model.columns[at]: model.inputs[:, at] for at in places}
    card = replace(
        _described(card, used, data),
        columns=[list(column) for column in model.columns],
        months=time_points(request) if sample.intensity else [],
        held_out_auc=float(metrics_by_fold(predictions_of(outcomes), classes)["auc"].mean()),
    )
    if SITE in used:
        card = replace(card, sites=site_names(sample), cohort_sites=sorted(set(data.sites)))
    final = _unit(fitted, model.inputs, classes)
    calibration = _calibration(pd.concat(_in_unit(final, o, classes) for o in outcomes), classes)
    return SavedModel(card, steps, *calibration, training_marks(data, card)), fitted


def _described(card: Card, used: Mapping[Column, np.ndarray], data: StudyData) -> Card:
    """With all that another study's features are checked against."""
    features: dict[str, list[str]] = {}
    for column in used:
        features.setdefault(column.block, []).append(column.feature)
    origins = {
        block: origin
        for block, origin in data.known_origins().items()
        if (_ICV in used if block == COVARIATES else block in features)
    }
    limits: dict[str, dict[str, list[float]]] = {}
    frequencies = {}
    for column, values in used.items():
        block, known = column.block, values[~np.isnan(values)]
        unstated = block != COVARIATES and origins[block][SOURCE] == UNSTATED
        if not (unstated or column == _ICV) or len(set(known)) < 2:
            continue
        if block == "snp":
            frequencies[column.feature] = float((known.sum() + 1) / (2 * len(known) + 2))
        else:
            limits.setdefault(block, {})[column.feature] = _limits(known)
    return replace(
        card,
        used=features,
        origins=origins,
        limits=limits,
        allele_frequencies=frequencies,
        grids={block: data.grid(block) for block in features if block in VOXEL_BLOCKS},
    )


def _limits(values: np.ndarray) -> list[float]:
    """Wide enough for another population, which another unit would still fall outside."""
    low, high = values.min(), values.max()
    # Values that come close to zero may well cross it in other people.
    positive = low > (high - low) / 100
    limits = (low / 2, high * 2) if positive else (2 * low - high, 2 * high - low)
    return [float(f"{limit:.6g}") for limit in limits]


def _unit(fitted: Any, training: np.ndarray, classes: Sequence[str]) -> StandardScaler:
    return StandardScaler().fit(pd.DataFrame(scores_of(fitted, training, classes)))


def _in_unit(final: StandardScaler, outcome: Outcome, classes: Sequence[str]) -> pd.DataFrame:
    """Each fit tunes itself, and so has scores of its own size. They are brought to the final
    model's, by the mean and spread of each fit's scores on its training people."""
    columns, rows = list(score_columns(classes).values()), pd.DataFrame(outcome.rows)
    rows[columns] = final.inverse_transform(outcome.watched.transform(rows[columns]))
    return rows


def _calibration(held_out: pd.DataFrame, classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """`SavedModel.slopes` and `intercepts`."""
    scores = held_out[list(score_columns(classes).values())].to_numpy(float)
    fitted = ScoreCalibrator(dict.fromkeys(classes, 1 / len(classes)), classes[0]).fit(
        scores, held_out["truth"].to_numpy(str)
    )
    order = [list(fitted.classes_).index(name) for name in classes]
    return fitted.coef_[order].T, fitted.intercept_[order]
