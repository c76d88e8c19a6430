"""ROC curves from stored predictions."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from alzflow.papers.stored import Fit

GRID = np.linspace(0, 1, 101)


def mean_roc(fit: Fit, features: str, model: str) -> tuple[list[float], list[float]]:
    """False and true positive rates of a two-class task. Each fold has its own scale of scores,
    so the folds' curves are averaged and their scores never pooled."""
    held_out = pd.DataFrame(fit.predictions)
    own = held_out[(held_out["features"] == features) & (held_out["model"] == model)]
    curves = [
        np.interp(GRID, *roc_curve(fold["truth"] == fit.classes[0], fold["score"])[:2])
        for _, fold in own.groupby(["repeat", "fold"])
        if fold["truth"].nunique() == 2
    ]
    return [0.0, *GRID.tolist()], [0.0, *np.mean(curves, axis=0).tolist()]
