"""How often the 95% intervals cover the truth, on simulated tables.

The classes are Gaussian and the classifier linear, so a fitted model's true scores are known in
closed form. The truth is their mean over training sets: what the method scores at this size.
"""

import numpy as np
import pandas as pd
import pytest
from alzflow.evaluation.engine import Model, cross_validate
from alzflow.evaluation.folds import make_folds
from alzflow.evaluation.scoring import score
from scipy.special import ndtr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

TABLES, FEATURES, PER_CLASS = 400, 10, 40
CLASSES = ("case", "control")


def true_scores(fitted, shift):
    """Cases are N(shift, I), controls N(0, I), and they are equally common."""
    weights, intercept = -fitted.coef_[0], -fitted.intercept_[0]
    length = np.linalg.norm(weights)
    sensitivity, specificity = (
        ndtr((weights @ shift + intercept) / length),
        ndtr(-intercept / length),
    )
    accuracy = (sensitivity + specificity) / 2
    return {
        "auc": ndtr(weights @ shift / length / np.sqrt(2)),
        "balanced_accuracy": accuracy,
        "accuracy": accuracy,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": sensitivity / (sensitivity + 1 - specificity),
        "npv": specificity / (specificity + 1 - sensitivity),
        "f1": 2 * sensitivity / (2 + sensitivity - specificity),
        "kappa": 2 * accuracy - 1,
    }


@pytest.mark.parametrize("distance", [0.0, 1.5], ids=["no signal", "signal"])
def test_intervals_cover_the_truth(distance, capsys):
    rng = np.random.default_rng(0)
    labels = np.repeat(CLASSES, PER_CLASS)
    participants = np.arange(len(labels))
    shift = np.full(FEATURES, distance / np.sqrt(FEATURES))
    truths, estimates = [], {1: [], 5: []}

    def watch(fitted, *_):
        truths.append(true_scores(fitted, shift))

    for seed in range(TABLES):
        features = rng.normal(size=(len(labels), FEATURES)) + np.outer(labels == "case", shift)
        model = Model("simulated", "LDA", LinearDiscriminantAnalysis(), features, watch=watch)
        folds = make_folds(participants, labels, 5, 5, seed)
        predictions = cross_validate([model], folds, participants, labels, CLASSES)
        for repeats, found in estimates.items():
            found.append(score(predictions[predictions["repeat"] <= repeats], CLASSES))

    truth = pd.DataFrame(truths).mean()
    coverage = {}
    for repeats, found in estimates.items():
        rows = pd.concat(found, ignore_index=True)
        covered = rows["metric"].map(truth).between(rows["ci_low"], rows["ci_high"])
        coverage[f"{repeats} x 5 folds"] = covered.groupby(rows["metric"], sort=False).mean()
    coverage = pd.DataFrame(coverage)
    with capsys.disabled():
        print(f"\nCoverage (%), {TABLES} simulated tables, true AUC {truth['auc']:.2f}")
        print((100 * coverage).round(2))
    assert (coverage >= 0.92).all(axis=None)
    assert (coverage <= 0.99).all(axis=None)
