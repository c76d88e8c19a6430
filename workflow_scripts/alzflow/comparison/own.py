"""The user's own method: from its settings to a model, with faults reported as theirs."""

import math
import pkgutil
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from alzflow.comparison.baselines import standardising
from alzflow.comparison.inputs import columns_of, features_name
from alzflow.comparison.roster import Method, estimator_file
from alzflow.errors import InputError
from alzflow.evaluation.engine import Model
from alzflow.methods.numbered import NumberedClasses
from alzflow.methods.searched import searched
from alzflow.papers.sample import Sample

MAX_GRID_POINTS = 1000
_MODULE = "alzflow_own_method"
_FORMS = (
    "Name it like `sklearn.svm.SVC`, or like `my_method.py:build` for a file in the study, and "
    "install the packages that it needs."
)


def own_model(method: Method, sample: Sample, seed: int) -> Model:
    """Tables are imputed and standardised ahead of it. Voxels follow them, as they are."""
    estimator = build(method.name, method.settings, seed, Path())
    columns = columns_of(method, sample)
    steps = standardising()
    if "vbm" in method.blocks:
        assert sample.vbm
        voxels, is_row = sample.vbm.voxels, np.array([c.block == "vbm" for c in columns])
        reading = FunctionTransformer(lambda rows: voxels[rows[:, 0].astype(int)])
        parts = [("tables", Pipeline(steps), ~is_row), ("vbm", reading, is_row)]
        steps = [("prepare", ColumnTransformer(parts))]
    grid = {f"model__{key}": values for key, values in method.settings.get("grid", {}).items()}
    tuned = NumberedClasses(searched(Pipeline([*steps, ("model", estimator)]), grid, seed))
    inputs = sample.matrix(columns)
    return Model(features_name(columns), method.name, tuned, inputs, True, columns=columns)


def build(name: str, settings: Mapping[str, Any], seed: int, study: Path) -> Any:
    """The unfitted classifier, after every check that needs no data."""
    where, grid = f"config.yaml: `methods: {name}", settings.get("grid", {})
    with blaming(name, "could not be loaded", _FORMS):
        found = _named(settings["estimator"], study)
    parameters = settings.get("parameters", {})
    with blaming(name, "could not be made", "Check its code and its `parameters`."):
        is_made = hasattr(found, "get_params") and not isinstance(found, type)
        estimator = clone(found).set_params(**parameters) if is_made else found(**parameters)
    if not (hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)):
        raise InputError(
            f"{where}: estimator` gives a {type(estimator).__name__}, which is no scikit-learn "
            "classifier. Name one, or derive yours from ClassifierMixin and BaseEstimator."
        )
    if not any(hasattr(estimator, way) for way in ("decision_function", "predict_proba")):
        raise InputError(
            f"{where}: estimator` gives no scores, so it has no AUC. "
            "It needs a decision_function or a predict_proba."
        )
    if (points := math.prod(map(len, grid.values()))) > MAX_GRID_POINTS:
        raise InputError(
            f"{where}: grid` has {points} points, each of which is fitted in every inner fold. "
            f"Keep it to {MAX_GRID_POINTS}."
        )
    with blaming(name, "could not be set up", "Check its `parameters` and its `grid`."):
        # Reruns must agree, and the nested protocol weights the classes equally.
        defaults = {"random_state": seed, "class_weight": "balanced"}
        for key, value in estimator.get_params().items():
            if (
                (last := key.split("__")[-1]) in defaults
                and value is None
                and key not in parameters
            ):
                estimator.set_params(**{key: defaults[last]})
        _check_values(clone(estimator))
        for key, values in grid.items():
            for value in values:
                _check_values(clone(estimator).set_params(**{key: value}))
    return estimator


@contextmanager
def blaming(name: str, failure: str, remedy: str) -> Iterator[None]:
    """Reports whatever the user's code raises, with the line of their file if it has one."""
    try:
        yield
    except (Exception, SystemExit) as error:
        own = [
            f"{Path(frame.f_code.co_filename).name}, line {line}: "
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__") == _MODULE
        ]
        cause = f"{''.join(own[-1:])}{type(error).__name__}: {' '.join(str(error).split())}"
        raise InputError(
            f"config.yaml: `methods: {name}` {failure} ({cause.rstrip('.')}). {remedy}"
        ) from error


def _named(estimator: str, study: Path) -> Any:
    if not (file := estimator_file(estimator)):
        return pkgutil.resolve_name(estimator)
    if file == estimator:
        raise ValueError(f"`{file}` does not say which name in the file to take")
    # An import would write byte code beside the user's file, and might trust a stale copy.
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(study / file)
    exec(compile((study / file).read_bytes(), module.__file__, "exec"), vars(module))
    name = estimator.removeprefix(f"{file}:")
    if name not in vars(module):
        raise NameError(f"{file} defines no `{name}`")
    return vars(module)[name]


def _check_values(estimator: Any) -> None:
    """scikit-learn's own check of parameters, which otherwise waits for the first fit."""
    for part in (estimator, *estimator.get_params().values()):
        if hasattr(part, "_parameter_constraints") and not isinstance(part, type):
            part._validate_params()
