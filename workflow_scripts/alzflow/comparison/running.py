"""Any method's held-out predictions: a paper's headline model, a user's, or a baseline."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pandas as pd

from alzflow.comparison.baselines import baseline_model
from alzflow.comparison.own import blaming, own_model
from alzflow.comparison.roster import Method
from alzflow.evaluation.engine import Model, cross_validate
from alzflow.evaluation.folds import Fold
from alzflow.evaluation.metrics import score_columns
from alzflow.papers.fitting import headline_of, make_plan
from alzflow.papers.harmonising import harmonised
from alzflow.papers.plan import Request


def model_of(method: Method, request: Request) -> tuple[Model, list[Fold]]:
    """Under the method's name. The folds of the nested protocol are the same for all."""
    if method.kind != "paper":
        make = own_model if method.kind == "own" else baseline_model
        return harmonised(
            make(method, request.sample, request.seed), request
        ), request.outer_folds()
    model, folds = headline_of(make_plan(method.name, replace(request, quick=True)))
    bare = replace(model, name=method.name, watch=None, variants=None)
    return bare, request.outer_folds() if request.protocol == "nested" else folds


def held_out(method: Method, request: Request) -> pd.DataFrame:
    model, folds = model_of(method, request)
    sample = request.sample
    theirs = blaming(method.name, f"failed on {sample.task.name}", "Mend it, and run again.")
    with theirs if method.kind == "own" else nullcontext():
        predictions = cross_validate(
            [model], folds, sample.participants, sample.labels, sample.task.classes
        )
        scores = predictions[list(score_columns(sample.task.classes).values())].to_numpy(float)
        if not np.isfinite(scores).all():
            raise ValueError("some of its scores are not finite numbers")
    return predictions
