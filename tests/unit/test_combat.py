"""ComBat against neuroCombat, and against a planted truth."""

import numpy as np
import pandas as pd
import pytest
from alzflow.methods.calibration import ScoreCalibrator
from alzflow.methods.combat import ComBat
from hypothesis import given, settings
from hypothesis import strategies as st
from neuroCombat import neuroCombat
from sklearn.utils.estimator_checks import parametrize_with_checks


def cohort(sizes, seed=0, width=12):
    """The features without the sites' effects, and the input: features, age, sex and site."""
    rng = np.random.default_rng(seed)
    site = np.repeat(np.arange(len(sizes)), sizes)
    age, sex = rng.integers(60, 80, len(site)) + 3 * site, rng.integers(2, size=len(site))
    expected = 3 + np.outer(age, rng.normal(0, 0.05, width)) + np.outer(sex, rng.normal(size=width))
    noise = rng.normal(size=expected.shape)
    shift, scale = rng.normal(0, 2, (len(sizes), width)), rng.uniform(0.7, 1.4, (len(sizes), width))
    measured = expected + shift[site] + scale[site] * noise
    return expected + noise, np.column_stack([measured, age, sex, site])


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.lists(st.integers(10, 40), min_size=2, max_size=5), st.integers(0, 1000))
def test_it_agrees_with_neurocombat(sizes, seed):
    _, X = cohort(sizes, seed)
    covariates = pd.DataFrame(X[:, -3:], columns=["age", "sex", "site"])
    theirs = neuroCombat(X[:, :-3].T, covariates, "site", ["sex"], ["age"])["data"].T
    np.testing.assert_allclose(ComBat(2).fit_transform(X), theirs, atol=1e-3)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_it_takes_the_sites_out_of_people_it_has_not_seen(missing):
    truth, X = cohort([200, 200, 200])
    X[:, :-2][np.random.default_rng(1).random(X[:, :-2].shape) < missing] = np.nan
    found = ComBat(2).fit(X[::2]).transform(X[1::2])
    assert np.array_equal(np.isnan(found), np.isnan(X[1::2, :-3]))
    assert np.nanstd(X[1::2, :-3] - truth[1::2], axis=0).mean() > 1
    assert np.nanstd(found - truth[1::2], axis=0).mean() < 0.2


def test_a_person_is_harmonised_alike_in_any_company():
    _, X = cohort([20, 20])
    fitted = ComBat(2).fit(X)
    np.testing.assert_allclose(fitted.transform(X[25:26]), fitted.transform(X)[25:26])


def test_small_sites_count_as_one():
    _, X = cohort([30, 30, 4, 1, 7])
    merged = X.copy()
    merged[:, -1] = X[:, -1].clip(max=2)
    np.testing.assert_allclose(ComBat(2).fit_transform(X), ComBat(2).fit_transform(merged))


def test_a_pool_that_is_small_too_passes_unchanged():
    _, X = cohort([30, 30, 3])
    found = ComBat(2).fit_transform(X)
    np.testing.assert_allclose(found[60:], X[60:, :-3])
    np.testing.assert_allclose(found[:60], ComBat(2).fit_transform(X[:60]))


def test_an_unseen_site_is_refused_unless_it_may_join_the_pool():
    _, X = cohort([30, 30, 6, 6, 1])
    with pytest.raises(ValueError, match="not fitted on the site 4"):
        ComBat(2).fit(X[:-1]).transform(X)
    fitted, in_pool = ComBat(2, pool_unseen=True).fit(X[:-1]), X[-1:].copy()
    in_pool[0, -1] = 3
    np.testing.assert_allclose(fitted.transform(X[-1:]), fitted.transform(in_pool))


def test_groups_are_harmonised_apart_and_other_columns_pass():
    _, X = cohort([20, 20])
    X[:, 3], X[:, 4] = 7, np.nan
    found = ComBat(2, groups=[[0, 1, 2, 3, 4], [5]]).fit_transform(X)
    np.testing.assert_allclose(found[:, :3], ComBat(2).fit_transform(X[:, [0, 1, 2, -3, -2, -1]]))
    np.testing.assert_allclose(found[:, 3:5], X[:, 3:5])
    np.testing.assert_allclose(found[:, 6:], X[:, 6:-3])
    assert not np.allclose(found[:, 5], X[:, 5])


@parametrize_with_checks([ComBat(pool_unseen=True, min_site_size=2), ScoreCalibrator()])
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)
