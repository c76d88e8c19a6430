"""How often the paired test rejects between equal methods, and between unequal ones.

Each method is the same classifier on features of its own. Where these are drawn alike, the methods
are equal in truth, and yet their errors are as independent as can be: the hardest case.
"""

import numpy as np
import pandas as pd
import pytest
from alzflow.evaluation.folds import make_folds
from alzflow.evaluation.paired import paired_differences

TABLES, FEATURES = 400, 10
CLASSES = ("case", "control")


def differences(seed, distances, per_class, folds, repeats):
    rng = np.random.default_rng(seed)
    labels = np.repeat(CLASSES, per_class)
    ill, names = labels == "case", np.arange(len(labels))
    split = make_folds(names, labels, folds, repeats, seed)
    rows = pd.DataFrame(
        [(f.repeat, f.number, name, labels[name]) for f in split for name in f.test],
        columns=["repeat", "fold", "participant", "truth"],
    )
    by_model = {}
    for model, distance in enumerate(distances):
        X = rng.normal(size=(len(labels), FEATURES)) + ill[:, None] * distance / FEATURES**0.5
        scores = np.concatenate([nearest_mean(X[f.train], ill[f.train], X[f.test]) for f in split])
        by_model[model] = rows.assign(score=scores, predicted=np.where(scores > 0, *CLASSES))
    return paired_differences(by_model, CLASSES).assign(table=seed)


def nearest_mean(train, ill, test):
    cases, controls = train[ill].mean(axis=0), train[~ill].mean(axis=0)
    return (test - (cases + controls) / 2) @ (cases - controls)


@pytest.mark.parametrize("distance", [0, 1.5], ids=["no signal", "signal"])
@pytest.mark.parametrize(("per_class", "folds", "repeats"), [(40, 5, 5), (100, 10, 2)])
def test_equal_methods_are_seldom_told_apart(distance, per_class, folds, repeats, capsys):
    tables = (differences(s, [distance] * 3, per_class, folds, repeats) for s in range(TABLES))
    found = pd.concat(tables)
    by_pair = (found["p"] < 0.05).groupby(found["metric"].to_numpy()).mean()
    by_table = (found.groupby(["metric", "table"])["p_holm"].min() < 0.05).groupby("metric").mean()
    with capsys.disabled():
        print(f"\n{TABLES} simulated tables, {repeats} x {folds} folds, distance {distance}")
        print((100 * pd.DataFrame({"a pair (%)": by_pair, "any, by Holm (%)": by_table})).round(1))
    assert (by_pair <= 0.08).all()
    assert (by_table <= 0.08).all()


def test_a_real_difference_is_usually_found(capsys):
    found = pd.concat(differences(seed, [1.8, 0.9], 100, 10, 2) for seed in range(100))
    aucs = found.query("metric == 'auc'")
    power = (aucs["p"] < 0.05).mean()
    with capsys.disabled():
        print(f"\nA mean AUC gap of {aucs['difference'].mean():.2f} is found in {power:.0%}")
    assert power >= 0.8
