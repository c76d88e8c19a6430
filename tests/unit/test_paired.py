"""Paired differences, calibration and subgroups, from held-out predictions."""

import numpy as np
import pandas as pd
import pytest
from alzflow.evaluation.calibration import probabilities, reliability
from alzflow.evaluation.folds import make_folds
from alzflow.evaluation.paired import corrected_test, holm, paired_differences
from alzflow.evaluation.subgroups import MIN_PER_CLASS, shown_groups, subgroup_scores
from alzflow.methods.calibration import ScoreCalibrator
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.svm import LinearSVC

CLASSES = ("ill", "well")


def predictions(distance, ill=40, well=60, repeats=2, seed=0):
    """Scores that are normal, `distance` apart."""
    labels = np.repeat(CLASSES, [ill, well])
    names = np.array([f"p{number:04}" for number in range(len(labels))])
    scores = np.random.default_rng(seed).normal(size=len(labels))
    scores += distance * ((labels == "ill") - 0.5)
    everyone = pd.DataFrame({"participant": names, "truth": labels, "score": scores})
    everyone["predicted"] = np.where(scores > 0, *CLASSES)
    folds = make_folds(names, labels, 5, repeats, 0)
    parts = [everyone.iloc[f.test].assign(repeat=f.repeat, fold=f.number) for f in folds]
    return pd.concat(parts, ignore_index=True)


def fold_aucs(rows):
    folds = rows.groupby(["repeat", "fold"])
    return np.array([roc_auc_score(own["truth"] == "ill", own["score"]) for _, own in folds])


def test_the_test_is_a_paired_t_test_with_the_corrected_variance():
    models = {"good": predictions(2), "poor": predictions(0.5, seed=1), "same": predictions(2)}
    table = paired_differences(models, CLASSES).set_index(["metric", "model", "other"])
    plain = stats.ttest_rel(fold_aucs(models["good"]), fold_aucs(models["poor"]))
    t = plain.statistic / np.sqrt(1 + 10 / 4)
    row = table.loc["auc", "good", "poor"]
    assert row["p"] == pytest.approx(2 * stats.t.sf(t, 4))
    assert row["ci_high"] == pytest.approx(row["difference"] * (1 + stats.t.ppf(0.975, 4) / t))
    assert row["p_holm"] == pytest.approx(min(1, 3 * row["p"]))
    assert table.loc["auc", "poor", "same"]["difference"] == pytest.approx(-row["difference"])
    assert table.loc["auc", "good", "same"]["p"] == 1


def test_folds_that_agree_prove_no_small_difference():
    assert corrected_test(np.full(5, 0.02), folds=5, people=50)[-1] > 0.3
    assert corrected_test(np.full(5, 0.4), folds=5, people=50)[-1] < 0.01


def test_models_of_other_folds_are_refused():
    with pytest.raises(ValueError, match="share their people and folds"):
        paired_differences({"a": predictions(1), "b": predictions(1, ill=41)}, CLASSES)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=8))
def test_holm_rejects_what_the_step_down_procedure_does(p):
    rejected = 0
    for rank, value in enumerate(sorted(p)):
        if value * (len(p) - rank) >= 0.05:
            break
        rejected += 1
    assert sorted(np.array(p)[holm(p) < 0.05]) == sorted(p)[:rejected]


def test_the_calibrator_is_platts():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [70, 30])
    X = rng.normal(size=(100, 2)) + y[:, None]
    svm = LinearSVC().fit(X, y)
    platt = CalibratedClassifierCV(FrozenEstimator(svm)).fit(X, y)
    scores = svm.decision_function(X)[:, None]
    ours = ScoreCalibrator().fit(scores, y).predict_proba(scores)
    np.testing.assert_allclose(ours, platt.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.2, 0.7, 0.1)])
def test_a_stated_prevalence_gives_bayes_posterior(shares):
    y = np.arange(6000) % len(shares)
    scores = np.random.default_rng(0).normal(y)[:, None]
    fitted = ScoreCalibrator(dict(enumerate(shares))).fit(scores, y)
    joint = stats.norm.pdf(scores, range(len(shares))) * shares
    truth = joint / joint.sum(axis=1, keepdims=True)
    assert np.abs(fitted.predict_proba(scores) - truth).mean() < 0.01


def test_probabilities_come_close_to_the_true_ones():
    rows = predictions(1.5, ill=400, well=800, repeats=1)
    found = probabilities(rows, CLASSES)
    assert np.abs(found - expit(1.5 * rows["score"] + np.log(1 / 2))).mean() < 0.04
    bins = reliability(found, (rows["truth"] == "ill").to_numpy(), 1200)
    assert bins["n"].sum() == 1200
    errors = np.sqrt(bins["probability"] * (1 - bins["probability"]) / bins["n"])
    assert ((bins["observed"] - bins["probability"]).abs() < 3 * errors).all()


def test_scores_that_point_the_wrong_way_give_the_prevalence():
    found = probabilities(predictions(-5, ill=40, well=80, repeats=1), CLASSES)
    np.testing.assert_allclose(found, 1 / 3, atol=0.01)


def test_a_probability_owes_nothing_to_the_person_scored():
    """Not through their label, and not through the scores of models that they trained."""
    rows = predictions(1.5)
    before, changed = probabilities(rows, CLASSES), rows.copy()
    person, other_folds = rows["participant"] == rows["participant"][0], rows["fold"] != 1
    changed.loc[person, "truth"] = "well"
    changed.loc[other_folds | (rows["repeat"] != 1), "score"] **= 2
    after = probabilities(changed, CLASSES)
    assert rows["truth"][0] == "ill"
    assert after[0] == before[0]
    assert after[1] != before[1]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), min_size=2, max_size=6))
def test_groups_cover_everyone_and_none_is_small(sizes):
    """The first level is unknown. Since nobody is left over, no subtraction shows anyone."""
    people = pd.DataFrame(
        [
            (f"site {at}" if at else None, name)
            for at, counts in enumerate([*sizes, (1, 1)])
            for name, count in zip(CLASSES, counts, strict=True)
            for _ in range(count)
        ]
    )
    groups = shown_groups(people[0], people[1])
    for members in groups.values():
        assert min((people[1][members] == name).sum() for name in CLASSES) >= MIN_PER_CLASS
    assert sorted(row for own in groups.values() for row in own) in ([], list(people.index))
    assert len(groups) != 1


def test_subgroups_are_scored_as_scikit_learn_does():
    rows = predictions(1, ill=60, well=60, repeats=1).assign(fold=1)
    people = pd.DataFrame(index=rows["participant"]).assign(
        sex=np.resize(["F", "M"], 120), age=np.resize([64.9, 65, 80], 120), site="only"
    )
    people.loc["p0000", ["age", "site"]] = 99, "alone"
    table = subgroup_scores(rows, people, CLASSES).set_index(["factor", "level", "metric"])
    assert set(table.index.get_level_values("factor")) == {"sex", "age band"}
    assert "85 and over" not in table.index.get_level_values("level")
    women = rows[::2]
    assert table.loc["sex", "F", "auc"][["value", "n"]].tolist() == pytest.approx(
        [roc_auc_score(women["truth"] == "ill", women["score"]), 60]
    )
    assert table.loc["sex", "F", "balanced_accuracy"]["value"] == pytest.approx(
        balanced_accuracy_score(women["truth"], women["predicted"])
    )
