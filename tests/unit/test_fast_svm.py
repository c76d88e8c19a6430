from itertools import pairwise

import numpy as np
import pytest
from alzflow.methods import smo
from alzflow.methods.covariance_rfe import CovarianceRfeSvm
from alzflow.methods.fast_svm import FastSvm, FoldedSvm
from alzflow.methods.rfe import forward_order, growing_kernels, rank_features, subset_sizes
from alzflow.methods.svm_grid import GridSvm, SvmGrid
from alzflow.methods.tuning import inner_splits
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_selection import RFE
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC

seeded = settings(derandomize=True, deadline=None, max_examples=15, database=None)
seeds = st.integers(0, 10**6)
class_counts = st.sampled_from([2, 3])


def table(seed, n_classes, n=45, width=6, effect=1.0):
    rng = np.random.default_rng(seed)
    labels = np.resize([*range(n_classes), 0], n)
    features = rng.normal(size=(n, width))
    features[:, :2] += effect * labels[:, None]
    return scale(features), labels


def svc(c, balanced, **options):
    return SVC(C=c, class_weight="balanced" if balanced else None, tol=1e-8, **options)


@seeded
@given(seeds, class_counts, st.booleans(), st.sampled_from([linear_kernel, rbf_kernel]))
def test_warm_started_decisions_equal_svc(seed, n_classes, balanced, kernel_of):
    features, labels = table(seed, n_classes)
    train = np.arange(len(labels)) < 34
    fast = FastSvm(labels, train, balanced, tolerance=1e-8)
    for width, c in [(6, 1), (6, 30), (3, 0.05), (4, 2)]:
        kernel = kernel_of(features[:, :width])
        oracle = svc(c, balanced, kernel="precomputed", decision_function_shape="ovo")
        oracle.fit(kernel[train][:, train], labels[train])
        expected = oracle.decision_function(kernel[:, train])
        expected = -expected[None] if n_classes == 2 else expected.T
        found = fast.decisions(kernel, c)
        assert np.ptp(found - expected, axis=1).max() < 2e-3
        # Only a coefficient strictly between its bounds pins the intercept down.
        share = np.abs(fast.dual[:, train]) / (c * fast.weights[train])
        if ((share > 1e-6) & (share < 1 - 1e-6)).any(axis=1).all():
            np.testing.assert_allclose(found, expected, atol=2e-3)
            oracle.set_params(decision_function_shape="ovr", break_ties=True)
            predicted = oracle.predict(kernel[:, train])
            np.testing.assert_array_equal(smo.elect(found, n_classes), predicted)


@seeded
@given(seeds, class_counts, st.sampled_from([0.25, 1, 16]), st.sampled_from([0.02, 0.5]))
def test_leave_one_out_equals_refitting_svc_for_everyone(seed, n_classes, c, gamma):
    features, labels = table(seed, n_classes, n=24)
    oracle = svc(c, False, gamma=gamma, break_ties=True)
    expected = cross_val_score(oracle, features, labels, cv=LeaveOneOut()).mean()
    fast = FastSvm(labels, balanced=False, tolerance=1e-8)
    kernel = rbf_kernel(features, gamma=gamma)
    assert fast.leave_one_out_score(kernel, c) == pytest.approx(expected)
    assert fast.leave_one_out_score(kernel, c, expected - 0.01) == pytest.approx(expected)
    assert fast.leave_one_out_score(kernel, c, expected + 0.2) <= expected + 0.2 + 1e-9


@pytest.mark.parametrize("n_classes", [2, 3])
def test_grid_search_picks_a_point_that_gridsearchcv_ranks_first(n_classes):
    features, labels = table(1, n_classes, n=60)
    grid = SvmGrid(c=(2, 16, 64), gamma=(0.25, 1, 4))
    masks = inner_splits(labels, 5, 0)
    scores = {}
    for c in grid.c:
        for gamma in grid.gamma:
            scores[c, gamma] = np.mean(
                [
                    cross_val_score(
                        svc(c, True, gamma=gamma / features[m].var(axis=0).sum(), break_ties=True),
                        features,
                        labels,
                        cv=[(np.flatnonzero(m), np.flatnonzero(~m))],
                        scoring="balanced_accuracy",
                    )
                    for m in masks
                ]
            )
    fitted = GridSvm(grid=grid).fit(features, labels)
    assert min(scores.values()) < scores[fitted.c_, fitted.gamma_]
    assert scores[fitted.c_, fitted.gamma_] == pytest.approx(max(scores.values()))


def test_tuning_avoids_fits_whose_intercept_svc_leaves_to_rounding():
    for seed in range(10):
        features, labels = table(seed, 2, n=50, effect=1.5)
        fitted = GridSvm(grid=SvmGrid(c=(0.01, 64), gamma=(0.1, 4))).fit(features, labels)
        assert fitted.c_ == 64


def test_leave_one_out_tuning_reaches_gridsearchcv_best_score():
    features, labels = table(2, 2, n=30)
    grid = SvmGrid(c=(0.25, 4), gamma=(0.1, 1, 8), balanced=False)
    candidates = {"C": grid.c, "gamma": [gamma / 6 for gamma in grid.gamma]}
    search = GridSearchCV(SVC(), candidates, cv=LeaveOneOut()).fit(features, labels)
    chosen = grid.svc(*grid.best_by_leave_one_out(features, labels), features)
    found = cross_val_score(chosen, features, labels, cv=LeaveOneOut()).mean()
    assert found == pytest.approx(search.best_score_)


def test_multikernel_is_the_mean_of_a_gaussian_and_a_normalised_polynomial():
    features, _ = table(3, 2)
    polynomial = polynomial_kernel(features, degree=2, gamma=1 / 6)
    polynomial /= np.sqrt(np.outer(polynomial.diagonal(), polynomial.diagonal()))
    expected = (rbf_kernel(features, gamma=0.5 / 6) + polynomial) / 2
    kernel = SvmGrid(degree=2).svc(1, 0.5, features).kernel
    np.testing.assert_allclose(kernel(features[:5], features), expected[:5])


@pytest.mark.parametrize(("n_classes", "n", "width"), [(2, 112, 292), (3, 60, 40), (2, 50, 10)])
@pytest.mark.parametrize("balanced", [True, False])
def test_selection_at_k_zero_equals_scikit_learn_rfe(n_classes, n, width, balanced):
    features, labels = table(4, n_classes, n, width)
    oracle = RFE(svc(1, balanced, kernel="linear"), n_features_to_select=1).fit(features, labels)
    order = forward_order(features, rank_features(features, labels, balanced=balanced), k=0)
    np.testing.assert_array_equal(order, np.argsort(oracle.ranking_))


def test_ranking_thousands_of_features_keeps_each_once_and_finds_the_signal():
    features, labels = table(5, 2, n=40, width=1500, effect=4)
    ranking = rank_features(features, labels)
    assert sorted(ranking) == list(range(1500))
    assert ranking[0] in (0, 1)


@seeded
@given(seeds, st.integers(1, 5))
def test_each_ranked_feature_is_followed_by_its_least_covarying(seed, k):
    features, _ = table(seed, 2, width=14)
    features[:, 3] = 7
    ranking = np.random.default_rng(seed).permutation(14)
    order = list(forward_order(features, ranking, k))
    assert order.pop() == 3
    covariance = np.abs(np.cov(features.T))
    while order:
        assert order[0] == next(feature for feature in ranking if feature in order)
        leader, *rest = order
        assert rest[:k] == sorted(rest, key=lambda other: covariance[leader, other])[:k]
        order = rest[k:]


@seeded
@given(st.integers(1, 400))
def test_kernels_grow_through_every_small_size_to_all_features(width):
    sizes = subset_sizes(width)
    assert sizes[:40] == list(range(1, min(width, 40) + 1))
    assert sizes[-1] == width
    assert all(a < b for a, b in pairwise(sizes))
    features = np.random.default_rng(width).normal(size=(5, width))
    for size, kernel in zip(sizes, growing_kernels(features, sizes), strict=True):
        np.testing.assert_allclose(kernel, linear_kernel(features[:, :size]), atol=1e-9)


def test_a_variant_equals_a_fit_with_that_k_alone():
    features, labels = table(6, 2, n=60, width=20, effect=1.5)
    fitted = CovarianceRfeSvm().fit(features, labels)
    assert fitted.selected_[0] in (0, 1)
    before = fitted.decision_function(features)
    for k in (0, 3):
        alone = CovarianceRfeSvm(k=[k]).fit(features, labels)
        np.testing.assert_array_equal(
            fitted.with_k(k).decision_function(features), alone.decision_function(features)
        )
    np.testing.assert_array_equal(fitted.decision_function(features), before)


@seeded
@given(seeds, class_counts, st.booleans(), st.sampled_from([31, 260]))
def test_a_batch_scores_every_kernel_fold_and_c_as_svc_does(seed, n_classes, balanced, n):
    features, labels = table(seed, n_classes, n)
    kernels = np.array([rbf_kernel(features, gamma=0.2), linear_kernel(features[:, :3]) / 3])
    trains, cs = inner_splits(labels, 2, seed), [1, 4, 0.7]
    folds = [FastSvm(labels, train, balanced, tolerance=1e-8) for train in trains]
    accuracy, _, saturated = FoldedSvm(folds).scores(kernels, cs)
    metric = balanced_accuracy_score if balanced else accuracy_score
    for number, fold, at in np.argwhere(saturated == 0):
        train, kernel = trains[fold], kernels[number][:, trains[fold]]
        oracle = svc(cs[at], balanced, kernel="precomputed", break_ties=True)
        predicted = oracle.fit(kernel[train], labels[train]).predict(kernel[~train])
        assert accuracy[number, fold, at] == pytest.approx(metric(labels[~train], predicted))
    assert not saturated.all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_grid_in_one_call_equals_its_points_one_by_one(n_classes):
    features, labels = table(7, n_classes)
    svm = FastSvm(labels, np.arange(len(labels)) < 34, tolerance=1e-9)
    kernels = np.array([rbf_kernel(features, gamma=gamma) for gamma in (1e-4, 0.1, 1)])
    cs = [0.01, 1, 9]
    scores, saturated = svm.grid_scores(kernels, cs)
    assert 0 < saturated.sum() < saturated.size
    for row, column in np.ndindex(scores.shape):
        alone = svm.held_out_score(kernels[row], cs[column])
        assert scores[row, column] == pytest.approx(alone, abs=1e-11)
        assert saturated[row, column] == svm.saturated


def test_the_solver_ends_on_kernels_that_are_indefinite_constant_or_not_numbers():
    features, labels = table(8, 2)
    kernels = np.array([np.tanh(features @ features.T - 1)] * 3)
    kernels[1], kernels[2] = 1, np.nan
    scores, _ = FastSvm(labels).grid_scores(kernels, [1, 100])
    assert (scores[0] > 0.3).all()
    np.testing.assert_allclose(scores[1], 0.5, atol=1e-5)


def test_a_kernel_of_the_wrong_size_is_refused():
    with pytest.raises(ValueError, match="every label"):
        FastSvm(np.array([0, 1, 1])).grid_scores(np.eye(2)[None], [1])
