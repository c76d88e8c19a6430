"""gupta2019's estimators, against the same steps taken with scikit-learn."""

import numpy as np
import pytest
from alzflow.methods.early_fusion import EarlyFusion, FusionSvm
from alzflow.methods.svd_svm import Reduction, SvdSvm
from alzflow.methods.svm_grid import SvmGrid
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import RandomTreesEmbedding
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)
FOREST = RandomTreesEmbedding(3, sparse_output=False, random_state=0)
QUICK = SvdSvm((2, 5), SvmGrid((9,), (1,), relative=False), folds=2)


def table(seed, n=45, width=12, n_classes=2):
    labels = np.minimum(np.arange(n) % (n_classes + 1), n_classes - 1)
    values = np.random.default_rng(seed).normal(size=(n, width))
    values[:, :3] += labels[:, None]
    return values, labels


@parametrize_with_checks(
    [QUICK, EarlyFusion(embedding=FOREST), FusionSvm(EarlyFusion(max_embedded=0), QUICK)]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)


@seeded
@given(st.integers(0, 999), st.integers(6, 30), st.integers(6, 30), st.integers(1, 5))
def test_reduction_is_truncated_svd_and_then_min_max_scaling(seed, n, width, rank):
    values, _ = table(seed, n + 5, width)
    oracle = make_pipeline(TruncatedSVD(rank, algorithm="arpack", random_state=0), MinMaxScaler())
    expected = oracle.fit(values[:n]).transform(values)
    np.testing.assert_allclose(Reduction.of(values[:n], rank)(values), expected, atol=1e-7)


@seeded
@given(st.integers(0, 999), st.integers(1, 6), st.sampled_from([8, 60]))
def test_rounding_never_becomes_a_component(seed, genotypes, width):
    distinct = np.random.default_rng(seed).normal(size=(genotypes, width))
    values = distinct[np.arange(30) % genotypes]
    reduced = Reduction.of(values, 50)(values)
    assert reduced.shape[1] == genotypes
    np.testing.assert_allclose(np.ptp(reduced, axis=0), genotypes > 1, atol=1e-9)


@pytest.mark.parametrize(
    ("kernel", "balanced", "refit", "n_classes"),
    [
        ("rbf", True, True, 2),
        ("rbf", True, True, 3),
        ("rbf", False, False, 2),
        ("poly", False, True, 2),
        ("sigmoid", False, True, 2),
        ("linear", True, True, 2),
    ],
)
def test_the_search_scores_and_predicts_as_gridsearchcv_does(kernel, balanced, refit, n_classes):
    values, labels = table(1, n_classes=n_classes)
    new, _ = table(2)
    gammas = (0.1, 0.3) if kernel == "sigmoid" else (0.5, 1)
    grid = SvmGrid((4, 9), gammas, 2 if kernel == "poly" else None, balanced, kernel, False)
    fitted = SvdSvm((2, 6), grid, 3, refit).fit(values, labels)

    svc = SVC(kernel=kernel, degree=2, class_weight="balanced" if balanced else None)
    svd = TruncatedSVD(algorithm="arpack", random_state=0)
    steps = Pipeline([("svd", svd), ("scale", MinMaxScaler()), ("svc", svc)])
    steps.set_params(svc__break_ties=True)
    for at, rank in enumerate((2, 6)):
        steps.set_params(svd__n_components=rank)
        search = GridSearchCV(
            steps if refit else steps[2:],
            {"svc__C": grid.c, "svc__gamma": grid.gamma},
            scoring="balanced_accuracy" if balanced else "accuracy",
            cv=StratifiedKFold(3, shuffle=True, random_state=0),
        ).fit(values if refit else steps[:2].fit_transform(values), labels)
        by_gamma = search.cv_results_["mean_test_score"].reshape(2, 2).T
        np.testing.assert_allclose(fitted.inner_scores_[at], by_gamma, atol=1e-5)

    assert fitted.best_score_ == fitted.inner_scores_.max()
    steps.set_params(svd__n_components=fitted.rank_, svc__C=fitted.c_, svc__gamma=fitted.gamma_)
    expected = steps.fit(values, labels).decision_function(new)
    np.testing.assert_allclose(fitted.decision_function(new), expected, atol=1e-2)


@pytest.mark.parametrize(("kernel", "message"), [("gauss", "Choose one"), ("poly", "a degree")])
def test_a_kernel_that_cannot_be_searched_is_refused(kernel, message):
    with pytest.raises(ValueError, match=message):
        SvmGrid(kernel=kernel)


def test_ranks_are_cut_to_what_every_inner_fold_has():
    assert SvdSvm(folds=3).fit(*table(0, n=18, width=40)).ranks_ == [2, 5, 10, 12]
    assert SvdSvm(folds=3).fit(*table(0, width=3)).ranks_ == [2, 3]


def test_small_blocks_are_embedded_and_the_others_standardised():
    values, _ = table(3, width=9)
    values[::4, 0] = np.nan
    fusion = EarlyFusion(list("aabbbbbcc"), FOREST, max_embedded=2)
    fused = fusion.fit_transform(values)
    scaled = scale(np.where(np.isnan(values), np.nanmean(values, axis=0), values))
    a, c = FOREST.fit_transform(scaled[:, :2]), FOREST.fit_transform(scaled[:, 7:])
    np.testing.assert_allclose(fused, np.hstack([a, scaled[:, 2:7], c]))
    np.testing.assert_array_equal(fused[:, fusion.embedded_], np.hstack([a, c]))
    np.testing.assert_array_equal(fusion.transform(values[:3]), fused[:3])


def test_blocks_must_name_every_column():
    with pytest.raises(ValueError, match="names 2 columns, and X has 12"):
        EarlyFusion(["a", "b"]).fit(table(0)[0])


@pytest.mark.parametrize(("informative", "weight"), [(slice(2), 30), (slice(2, 60), 0.01)])
def test_the_weight_goes_to_the_block_that_tells_the_classes_apart(informative, weight):
    values, labels = np.random.default_rng(0).normal(size=(60, 202)), np.arange(60) % 2
    values[:, informative] += labels[:, None] * (4 if weight > 1 else 1)
    fusion = EarlyFusion(["small"] * 2 + ["wide"] * 200)
    fitted = FusionSvm(fusion, QUICK, (0.01, 30)).fit(values[:40], labels[:40])
    assert fitted.weight_ == weight
    assert fitted.score(values[40:], labels[40:]) >= 0.9


@pytest.mark.parametrize("value", [0, 3, np.nan])
@pytest.mark.parametrize("width", [2, 20])
def test_a_block_that_never_varies_gives_everyone_the_same_score(value, width):
    values, labels = np.full((12, width), value), np.arange(12) % 2
    scores = FusionSvm(EarlyFusion(embedding=FOREST)).fit(values, labels).decision_function(values)
    assert np.ptp(scores) == 0
