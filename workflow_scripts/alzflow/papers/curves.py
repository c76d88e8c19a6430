"""ROC curves from stored predictions."""

import numpy as np
import pandas as pd

from alzflow.papers.stored import Fit

GRID = np.linspace(0, 1, 101)


def mean_roc(fit: Fit, features: str, model: str) -> tuple[list[float], list[float]]:
    """False and true positive rates of a two-class task. Each fold has its own scale of scores,
    so the folds' curves are averaged and their scores never pooled."""
    held_out = pd.DataFrame(fit.predictions)
    own = held_out[(held_out["features"] == features) & (held_out["model"] == model)]
    curves = [
        np.interp(GRID, *_roc(fold["truth"].to_numpy() == fit.classes[0], fold["score"].to_numpy()))
        for _, fold in own.groupby(["repeat", "fold"])
        if fold["truth"].nunique() == 2
    ]
    return [0.0, *GRID.tolist()], [0.0, *np.mean(curves, axis=0).tolist()]


def _roc(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """scikit-learn's `roc_curve`, whose import would take as long as drawing two figures."""
    thresholds = np.append(np.unique(scores), np.inf)[::-1]

    def share_called(own: np.ndarray) -> np.ndarray:
        return (len(own) - np.searchsorted(np.sort(own), thresholds)) / len(own)

    return share_called(scores[~positive]), share_called(scores[positive])
