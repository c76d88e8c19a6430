"""Held-out scores as probabilities, and how far those can be taken at their word."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from alzflow.evaluation.intervals import wilson
from alzflow.evaluation.metrics import score_columns
from alzflow.methods.calibration import ScoreCalibrator

PARTS = 5
MAX_BINS = 6
MIN_BIN_PEOPLE = 10


def probabilities(predictions: pd.DataFrame, classes: Sequence[str]) -> np.ndarray:
    """The first class's probability for each of one model's predictions.

    Other folds' scores come from models that learned from this person, so they cannot calibrate
    this person's. Each fold is cut into parts, and a part is calibrated on the rest of its own
    fold, for the prevalence among the fold's training people.
    """
    truth = predictions["truth"].to_numpy(str)
    scores = predictions[list(score_columns(classes).values())].to_numpy(float)
    everyone = predictions.drop_duplicates("participant")["truth"].value_counts()
    found = np.empty(len(truth))
    for rows in predictions.groupby(["repeat", "fold"]).indices.values():
        training = everyone - pd.Series(truth[rows]).value_counts()
        prevalence = (training / training.sum()).to_dict()
        for part in range(min(PARTS, len(rows))):
            own = rows[part::PARTS]
            rest = np.setdiff1d(rows, own)
            if set(truth[rest]) != set(classes):
                found[own] = prevalence[classes[0]]
                continue
            fitted = ScoreCalibrator(prevalence, classes[0]).fit(scores[rest], truth[rest])
            found[own] = fitted.predict_proba(scores[own])[:, sorted(classes).index(classes[0])]
    return found


def reliability(probability: np.ndarray, positive: np.ndarray, people: int) -> pd.DataFrame:
    """The mean `probability` and the `observed` share, in bins of equally many predictions."""
    count = min(MAX_BINS, people // MIN_BIN_PEOPLE)
    edges = np.quantile(probability, np.linspace(0, 1, count + 1)[1:-1])
    # Equal probabilities stay together: splitting them by row could sort people by class.
    bins = pd.Series(positive).groupby(np.searchsorted(edges, probability))
    rows = []
    for members in bins.indices.values():
        observed, n = positive[members].mean(), len(members) * people / len(positive)
        if round(n) >= MIN_BIN_PEOPLE:
            rows.append((probability[members].mean(), observed, *wilson(observed, n), round(n)))
    return pd.DataFrame(rows, columns=["probability", "observed", "ci_low", "ci_high", "n"])
