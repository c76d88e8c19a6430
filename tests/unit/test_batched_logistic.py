import numba
import numpy as np
import pytest
from alzflow.methods import batched_logistic
from alzflow.methods.batched_logistic import Training, fit_groups, fit_voxels
from alzflow.methods.wide_logistic import WideLogistic
from hypothesis import given, settings
from hypothesis import strategies as st
from logistic_oracle import confidence, reference

UNIT = 0.4


def labels(random, people):
    return random.permutation(np.arange(people) < max(1, people // 3))


def brain(random, people, visits, voxels):
    own = random.normal(120, 30, (people, 1, voxels))
    return np.clip(own + random.normal(0, 6, (people, visits, voxels)), 0, 250).astype(np.uint8)


def fitted(values, training, c=1.0):
    """`values` is people by visits by voxels."""
    people, visits, voxels = values.shape
    scans = np.arange(people * visits).reshape(people, visits)
    probabilities = np.zeros((voxels, training.padded), np.float32)
    into = probabilities, np.arange(voxels)
    fits = fit_voxels(values.reshape(-1, voxels), scans, training, c, UNIT, into)
    return fits, probabilities[:, :people]


def assert_like_scikit_learn(values, positive, balanced, c=1.0):
    known = len(positive)
    fits, probabilities = fitted(values, Training(positive, balanced, len(values) - known), c)
    for voxel in range(values.shape[2]):
        X = values[:, :, voxel] * UNIT
        model = reference(X[:known], positive, c, balanced)
        assert fits.coef[:, voxel] == pytest.approx(model.coef_[0], abs=1e-3)
        assert probabilities[voxel] == pytest.approx(model.predict_proba(X)[:, 1], abs=2e-3)
        scores = X[:known] @ fits.coef[:, voxel] + fits.intercept[voxel]
        assert scores == pytest.approx(model.decision_function(X[:known]), abs=0.02, rel=2e-3)
        if np.abs(scores).min() > 1e-3:
            assert fits.confidence[voxel] == pytest.approx(confidence(model, X[:known], positive))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.integers(4, 70),
    st.integers(1, 7),
    st.integers(0, 5),
    st.booleans(),
    st.sampled_from([1e-4, 0.1, 1, 10]),
    st.integers(0, 1000),
)
def test_voxel_fits_are_scikit_learns(people, visits, unseen, balanced, c, seed):
    random = np.random.default_rng(seed)
    values = brain(random, people + unseen, visits, 3)
    assert_like_scikit_learn(values, labels(random, people), balanced, c)


@pytest.mark.parametrize("balanced", [True, False])
def test_awkward_voxels(balanced):
    random = np.random.default_rng(0)
    positive = labels(random, 118)
    values = brain(random, 118, 6, 19)
    values[:, :, 0], values[:, :, 1] = 0, 250
    values[:, :, 2] = np.where(positive, 250, 0)[:, None]  # separable by far
    values[:, :, 3] = np.where(positive, 101, 100)[:, None]  # and barely
    values[:, :, 4] = values[:, :1, 4]  # one scan, repeated
    values[:, 5, 5] = values[:, 0, 5] - 12 * positive  # separable by the change alone
    values[:, :, 6:8] = 0
    values[7, :, 6] = 250  # in one person's brain only
    values[positive, :, 7] = random.integers(0, 2, (positive.sum(), 1)) * 200
    values[:, :, 8] = np.where(positive, 60, 50)[:, None]
    values[np.flatnonzero(positive)[0], :, 8] = 0  # separable but for an outlier
    assert_like_scikit_learn(values, positive, balanced)
    fits, _ = fitted(values, Training(positive, balanced))
    assert fits.confidence[:2] == pytest.approx(0.5 if balanced else 79 / 118)
    assert not fits.coef[:, :2].any()
    assert (fits.confidence[[2, 3, 5]] == 1).all()


def test_a_confidence_at_the_threshold_is_not_above_it():
    for positives in range(43, 78):
        training = Training(np.arange(120) < positives, balanced=False)
        assert training.confidence(np.array([78 - 40, 40], np.float32)) == 0.65


def test_a_voxel_does_not_depend_on_its_neighbours_or_on_unseen_people():
    random = np.random.default_rng(1)
    values, positive = brain(random, 45, 3, 37), labels(random, 41)
    values[:41, :, 20] = 200 * positive[:, None]
    together, _ = fitted(values, Training(positive, True, unseen=4))
    alone, _ = fitted(values[:41, :, 21:22], Training(positive, True))
    for many, one in zip(together, alone, strict=True):
        assert np.array_equal(many[..., 21], one[..., 0])


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.integers(4, 70),
    st.lists(st.sampled_from([1, 2, 9, 125, 400]), min_size=1, max_size=3),
    st.booleans(),
    st.sampled_from([1e-4, 1, 10]),
    st.integers(0, 1000),
)
def test_group_fits_are_scikit_learns(people, sizes, balanced, c, seed):
    random = np.random.default_rng(seed)
    positive = labels(random, people)
    training = Training(positive, balanced, unseen=3)
    features = random.random((400, training.padded), np.float32)
    features[::7, :people] = (features[::7, :people] + positive) / 2
    features[1] = 0.5
    groups = [random.permutation(400)[:size] for size in sizes]
    starts = np.cumsum([0, *sizes])
    fits, probabilities = fit_groups(features, np.concatenate(groups), starts, training, c)
    for at, members in enumerate(groups):
        X = features[members, : people + 3].T.astype(float)
        model = reference(X[:people], positive, c, balanced)
        assert fits.coef[starts[at] : starts[at + 1]] == pytest.approx(model.coef_[0], abs=2e-3)
        assert fits.intercept[at] == pytest.approx(model.intercept_[0], abs=5e-3)
        assert probabilities[at] == pytest.approx(model.predict_proba(X)[:, 1], abs=1e-3)
        if np.abs(probabilities[at] - 0.5).min() > 1e-3:
            assert fits.confidence[at] == pytest.approx(confidence(model, X[:people], positive))


@pytest.mark.parametrize("count", [1, 12, 3000])
def test_the_wide_regression_is_scikit_learns_on_all_features(count):
    random = np.random.default_rng(2)
    positive = labels(random, 40)
    features = random.random((count, 60), np.float32)
    features[:, :40] += 0.1 * positive
    expected = reference(features.T[:40], positive, 1, balanced=True)
    model, parts = WideLogistic(Training(positive, True, unseen=20), 1), np.array_split(features, 3)
    for part in parts:
        model.add(part)
    assert np.array_equal(model.unseen_are_positive(), expected.predict(features.T[40:]))
    model.solve()
    coef = np.concatenate([model.coefficients(part) for part in parts])
    assert coef == pytest.approx(expected.coef_[0], abs=1e-5)
    assert model.intercept == pytest.approx(expected.intercept_[0], abs=1e-3)


def test_threads_change_nothing(monkeypatch):
    random = np.random.default_rng(3)
    values, training = brain(random, 30, 3, 1001), Training(labels(random, 30), True)
    monkeypatch.setattr(batched_logistic, "MIN_PROBLEMS_PER_THREAD", 1)

    def results(threads):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        fits, probabilities = fitted(values, training)
        groups = probabilities.base, np.arange(1001), np.arange(0, 1002, 7)
        patches, passed_up = fit_groups(*groups, training, 1)
        return *fits, probabilities, *patches, passed_up

    assert all(map(np.array_equal, results(1), results(3)))
