"""The joint selection and its comparators, against a convex solver and scikit-learn."""

import cvxpy as cp
import numpy as np
import pytest
from alzflow.methods.adjustment import CovariateAdjuster
from alzflow.methods.filter_scores import FILTERS, fisher_score, mrmr, mutual_information
from alzflow.methods.joint_selection import JointSparseSelector
from alzflow.methods.joint_svm import JointSelectionSvm
from alzflow.methods.logistic_rfe import LogisticRfe
from alzflow.methods.neighbours import WeightedNeighbours
from alzflow.methods.snp_filter import SnpFilter
from alzflow.methods.tuning import InnerFold, inner_splits
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks

seeded = settings(derandomize=True, deadline=None, max_examples=20, database=None)
seeds = st.integers(0, 2**16)


def cohort(sizes, n_imaging, n_snps, seed=0):
    """The first imaging feature and the first SNP follow the class."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    imaging = rng.normal(size=(len(y), n_imaging)) + rng.normal(size=(len(y), 1)) / 2
    imaging[:, :1] += 2 * y[:, None]
    frequencies = np.full((len(y), n_snps), 0.35)
    frequencies[:, :1] = 0.1 + 0.8 * y[:, None] / y.max()
    return np.hstack([imaging, rng.binomial(2, frequencies) / 2]), y


def excess_over_optimum(X, y, selector):
    """The documented objective at the selector's solution, less its least value by Clarabel."""
    Y, split = np.eye(y.max() + 1)[y], selector.n_imaging
    shares = compute_sample_weight("balanced" if selector.balanced else None, y) / len(y)
    W, b = cp.Variable(selector.coef_.shape), cp.Variable((1, Y.shape[1]))
    scaled = cp.multiply(X.std(axis=0)[:, None], W)
    modalities = [scaled[a:z] for a, z in ((0, split), (split, X.shape[1])) if z > a]
    gamma1, gamma2 = selector.penalties_
    objective = (
        shares @ cp.norm(X @ W + np.ones((len(y), 1)) @ b - Y, axis=1)
        + gamma1 * sum(cp.sum(cp.norm(part, axis=0)) for part in modalities)
        + gamma2 * cp.sum(cp.norm(scaled, axis=1))
    )
    optimum = cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    W.value, b.value = selector.coef_, selector.intercept_[None]
    return objective.value / optimum - 1


@pytest.mark.parametrize("gammas", [(0.3, 0.6), (0.1, 0.3), (0.01, 0.1)])
@pytest.mark.parametrize(("sizes", "balanced"), [((20, 20), True), ((12, 18, 30), False)])
def test_the_objective_is_at_its_optimum_at_the_papers_size(gammas, sizes, balanced):
    X, y = cohort(sizes, 95, 95)
    selector = JointSparseSelector(95, gamma1=gammas[0], gamma2=gammas[1], balanced=balanced)
    assert abs(excess_over_optimum(X, y, selector.fit(X, y))) < 1e-5


@seeded
@given(
    st.lists(st.integers(2, 15), min_size=2, max_size=4),
    st.sampled_from([(1, 0), (0, 4), (3, 3), (12, 20)]),
    st.tuples(*[st.sampled_from([0.001, 0.05, 0.4, 1])] * 2),
    st.booleans(),
    seeds,
)
@pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
def test_the_objective_is_at_its_optimum_for_any_shape(sizes, widths, gammas, balanced, seed):
    X, y = cohort(sizes, *widths, seed)
    X *= np.random.default_rng(seed).lognormal(0, 1, X.shape[1])
    selector = JointSparseSelector(widths[0], (5, 5), 20, "fisher", *gammas, balanced).fit(X, y)
    assert abs(excess_over_optimum(X, y, selector)) < 2e-5


@pytest.mark.parametrize(("balanced", "margin"), [(True, 0.02), (False, 0.1)])
@pytest.mark.parametrize("sizes", [(18, 25), (6, 20, 20)])
@pytest.mark.parametrize(("penalty", "other"), [("gamma1", "gamma2"), ("gamma2", "gamma1")])
def test_a_fraction_of_one_is_where_the_weights_become_zero(
    sizes, balanced, margin, penalty, other
):
    X, y = cohort(sizes, 8, 8)
    below, above = (
        JointSparseSelector(8, balanced=balanced, tol=1e-7, **{penalty: fraction, other: 0.001})
        .fit(X, y)
        .coef_
        for fraction in (1 - margin, 1 + margin)
    )
    assert np.abs(below).max() > 1e-3
    assert np.abs(above).max() < 1e-6


def test_each_modality_keeps_its_heaviest_features_times_their_weights():
    X, y = cohort((40, 40), 20, 200)
    selector = JointSparseSelector(20, keep=(3, 2), gamma1=0.05, gamma2=0.05).fit(X, y)
    weight = np.abs(selector.coef_).sum(axis=1)
    imaging, snps = np.argsort(-weight[:20])[:3], 20 + np.argsort(-weight[20:])[:2]
    assert (imaging[0], snps[0]) == (0, 20)
    expected = [X[:, kept] * weight[kept] / weight[kept].sum() for kept in (imaging, snps)]
    np.testing.assert_allclose(selector.transform(X), np.hstack(expected))
    fisher = f_classif(X[:, 20:], y)[0]
    assert fisher[weight[20:] > 0].min() >= np.sort(fisher)[-20] - 1e-9


def test_with_no_weight_left_the_fisher_score_chooses():
    X, y = cohort((20, 20), 10, 0)
    selector = JointSparseSelector(keep=(4, 4), gamma1=1, gamma2=1).fit(X, y)
    assert selector.selected_.tolist() == np.argsort(-f_classif(X, y)[0])[:4].tolist()
    assert selector.weights_.tolist() == [0.25] * 4


def test_constant_columns_are_never_chosen_and_alone_leave_a_classifier_at_chance():
    X, y = cohort((10, 10), 3, 3)
    X[:, [1, 4]] = 0.1
    assert sorted(JointSparseSelector(3).fit(X, y).selected_) == [0, 2, 3, 5]
    assert np.ptp(JointSelectionSvm().fit(X[:, [1, 4]], y).decision_function(X[:, :2])) == 0


def test_the_search_finds_the_best_score_of_scikit_learns_search():
    X, y = cohort((22, 38), 12, 12, seed=3)
    X[:, 0] -= 1.5 * y
    X[::3, 12] = 0.5
    grids = {"gamma1": (0.3, 0.01), "gamma2": (0.6, 0.1)}
    masks = inner_splits(y, 3, 0)
    model = JointSelectionSvm(None, JointSparseSelector(12), **grids, c=(4, 64))
    selector, svc = model.tune([InnerFold(X, train) for train in masks], y)
    steps = [("s", JointSparseSelector(12)), ("m", SVC(kernel="linear", class_weight="balanced"))]
    search = GridSearchCV(
        Pipeline(steps),
        {"s__gamma1": grids["gamma1"], "s__gamma2": grids["gamma2"], "m__C": (4, 64)},
        scoring="balanced_accuracy",
        cv=[(np.flatnonzero(train), np.flatnonzero(~train)) for train in masks],
    ).fit(X, y)
    chosen = {"s__gamma1": selector.gamma1, "s__gamma2": selector.gamma2, "m__C": svc.C}
    scores = search.cv_results_["mean_test_score"]
    assert np.ptp(scores) > 0.02
    assert scores[search.cv_results_["params"].index(chosen)] == pytest.approx(scores.max())


@seeded
@given(st.lists(st.integers(8, 20), min_size=2, max_size=3), seeds)
def test_the_filter_scores_are_scikit_learns(sizes, seed):
    X, y = cohort(sizes, 0, 12, seed)
    f_per_fisher = (len(y) - len(sizes)) / (len(sizes) - 1)
    np.testing.assert_allclose(fisher_score(X, y) * f_per_fisher, f_classif(X, y)[0], atol=1e-9)
    information = [mutual_info_score(y, (2 * snp).astype(int)) for snp in X.T]
    np.testing.assert_allclose(mutual_information(X, y), information, atol=1e-12)
    assert FILTERS["fisher"](X, y, 5).tolist() == FILTERS["f_test"](X, y, 5).tolist()


def test_mrmr_follows_its_definition_and_passes_over_a_copy():
    X, y = cohort((30, 30), 0, 8)
    X[:, 1] = X[:, 0]
    snps, taken = (2 * X.T).astype(int), []

    def merit(at):
        shared = [mutual_info_score(snps[at], snps[other]) for other in taken]
        return mutual_info_score(y, snps[at]) - np.mean(shared or 0)

    for _ in range(4):
        taken.append(max(sorted(set(range(8)) - set(taken)), key=merit))
    assert mrmr(X, y, 4).tolist() == taken
    assert FILTERS["mutual_information"](X, y, 2).tolist() == [0, 1] != taken[:2]


def test_logistic_rfe_one_at_a_time_is_scikit_learns():
    X, y = cohort((15, 30), 12, 0)
    X -= X.mean(axis=0)
    peer = RFE(LogisticRegression(solver="liblinear"), n_features_to_select=4)
    peer.fit(X, y, sample_weight=compute_sample_weight("balanced", y))
    assert LogisticRfe(4, share=0).fit(X, y).get_support().tolist() == peer.support_.tolist()
    assert 0 in LogisticRfe(2).fit(*cohort((15, 15, 15), 60, 0)).selected_


def test_neighbours_vote_as_scikit_learns_unless_the_classes_are_weighted():
    X, y = cohort((90, 10), 4, 0)
    plain = WeightedNeighbours(balanced=False).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(plain, KNeighborsClassifier().fit(X, y).predict_proba(X))
    assert (WeightedNeighbours().fit(X, y).predict(X) == (plain[:, 1] > 0)).all()


@seeded
@given(seeds, st.booleans())
def test_the_adjustment_is_a_linear_regression_on_those_with_a_value(seed, keep_classes):
    rng = np.random.default_rng(seed)
    y = np.arange(40) % 2
    covariates = rng.normal([70, 1500], [6, 120], (40, 2)) + y[:, None]
    features = rng.normal(size=(40, 3)) + covariates @ rng.normal(0, 0.1, (2, 3)) + y[:, None]
    features[:4, 2] = np.nan
    adjuster = CovariateAdjuster(2, keep_classes)
    adjusted = adjuster.fit_transform(np.hstack([features, covariates]), y)
    design = np.column_stack([covariates, y * keep_classes])
    for values, found in zip(features.T, adjusted.T, strict=True):
        known = ~np.isnan(values)
        slopes = LinearRegression().fit(design[known], values[known]).coef_[:2]
        left = values - covariates @ slopes
        expected = np.nan_to_num((left - np.nanmean(left)) / np.nanstd(left))
        np.testing.assert_allclose(found, expected, atol=1e-7)


def test_unusable_covariates_are_dropped_and_a_copy_of_one_leaves_nothing():
    rng = np.random.default_rng(0)
    y, icv = np.arange(30) % 2, rng.normal(1500, 100, 30)
    columns = [rng.normal(size=30), 1000 * icv, 30 + 40 * y, np.full(30, np.nan), icv]
    adjuster = CovariateAdjuster(3)
    adjusted = adjuster.fit_transform(np.column_stack(columns), y)
    assert set(adjuster.dropped_covariates_) == {0, 1}
    assert adjusted.std(axis=0) == pytest.approx([1, 0])


@parametrize_with_checks(
    [
        CovariateAdjuster(),
        JointSelectionSvm(gamma1=(0.01,), gamma2=(0.01,), c=(16,), folds=2),
        JointSparseSelector(),
        LogisticRfe(keep=2),
        SnpFilter(),
        WeightedNeighbours(),
    ]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)
