import numpy as np
import pytest
from alzflow.methods import hierarchy_levels, voxel_series
from alzflow.methods.hierarchy import SelectedVoxelLogistic, VoxelHierarchy
from alzflow.methods.hierarchy_levels import Penalties, Setting
from alzflow.methods.tuning import inner_splits
from alzflow.methods.voxel_series import VoxelSeries
from logistic_oracle import confidence, reference
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils.estimator_checks import parametrize_with_checks

PEOPLE, KNOWN = 45, 37
SETTINGS = (Setting(0.62, 0.5, 3), Setting(0.55, 0.67, 2), Setting(0.62, 0, 1), Setting(0, 0, 11))
C = Penalties(0.5, 2, 0.3)
RANDOM = np.random.default_rng(0)
MASK = RANDOM.random((9, 4, 4)) < 0.6
MASK[[0, 4]] = False
POSITIVE = RANDOM.permutation(np.arange(PEOPLE) < 19)
VALUES = RANDOM.integers(60, 140, (PEOPLE, 3, MASK.sum())).astype(np.uint8)
VALUES[POSITIVE, 1:, :15] -= 14
SCANS = np.arange(PEOPLE * 3).reshape(PEOPLE, 3)
CUT = np.where(np.arange(PEOPLE)[:, None] % 4 == 0, SCANS[:, [0, 1, 1]], SCANS)
ROWS = np.arange(PEOPLE)[:, None]


def series(scans=SCANS, selection_scans=None, values=VALUES):
    table = values.reshape(PEOPLE * 3, -1)
    return VoxelSeries(MASK, lambda rows, a, b: table[rows, a:b], scans, 0.4, selection_scans)


def one_fit(X, c, balanced):
    model = reference(X[:KNOWN], POSITIVE[:KNOWN], c, balanced)
    return model, confidence(model, X[:KNOWN], POSITIVE[:KNOWN]), model.predict_proba(X)[:, 1]


@pytest.fixture(scope="module", params=[True, False], ids=["balanced", "cut and unweighted"])
def by_loops(request):
    """The method written out with scikit-learn, up to the voxel level."""
    balanced = request.param
    scans, table = SCANS if balanced else CUT, VALUES.reshape(PEOPLE * 3, -1).T * 0.4
    selection = np.array([one_fit(voxel[SCANS], C.voxel, balanced)[1] for voxel in table])
    voxels = [one_fit(voxel[scans], C.voxel, balanced) for voxel in table]
    return balanced, series(scans, SCANS), selection, voxels, table[:, scans]


@pytest.mark.parametrize("chunk_size", [1, 1000, 10**6])
def test_the_hierarchy_equals_loops_over_scikit_learn(by_loops, chunk_size, monkeypatch):
    monkeypatch.setattr(voxel_series, "CHUNK_SIZE", chunk_size)
    monkeypatch.setattr(hierarchy_levels, "SPOOL_BYTES", chunk_size)
    balanced, scans, selection, voxels, _ = by_loops
    fitted = VoxelHierarchy(scans, SETTINGS, C, balanced, folds=2, keep_all=True)
    fitted.fit(ROWS[:KNOWN], POSITIVE[:KNOWN])
    assert fitted.selection_confidence_ == pytest.approx(selection)
    for setting in SETTINGS:
        patches = {}
        for place, chosen, (_, own, passed_up) in zip(
            np.argwhere(MASK), selection, voxels, strict=True
        ):
            if chosen > setting.t_s and own > setting.t_h:
                patches.setdefault(tuple(place // setting.w), []).append(passed_up)
        fits = [one_fit(np.transpose(inputs), C.patch, balanced) for inputs in patches.values()]
        top = np.transpose([passed_up for _, own, passed_up in fits if own > setting.t_h])
        expected = one_fit(top, C.image, balanced)[2]
        found = fitted.with_setting(setting).predict_proba(ROWS)[:, 1]
        assert found == pytest.approx(expected, abs=5e-4)


def test_the_single_classifier_equals_scikit_learn(by_loops, monkeypatch):
    monkeypatch.setattr(voxel_series, "CHUNK_SIZE", 3000)
    balanced, scans, selection, _, intensities = by_loops
    fitted = SelectedVoxelLogistic(scans, 0.62, C.voxel, 1e-3, balanced)
    fitted.fit(ROWS[:KNOWN], POSITIVE[:KNOWN])
    expected = one_fit(np.hstack(intensities[selection > 0.62]), 1e-3, balanced)[2]
    assert fitted.predict_proba(ROWS)[:, 1] == pytest.approx(expected, abs=1e-4)


def test_inner_scores_are_those_of_separate_fits():
    scans, settings = series(CUT, SCANS), (*SETTINGS, (0.99, 0.5, 5))
    tuned = VoxelHierarchy(scans, settings, C, folds=3, random_state=5).fit(ROWS, POSITIVE)
    expected = []
    for setting in settings:
        model, scores = VoxelHierarchy(scans, [setting], C), []
        for train in inner_splits(POSITIVE.astype(int), 3, 5):
            predicted = model.fit(ROWS[train], POSITIVE[train]).predict(ROWS[~train])
            scores.append(balanced_accuracy_score(POSITIVE[~train], predicted))
        expected.append(np.mean(scores))
    assert tuned.inner_scores_ == pytest.approx(expected)
    assert tuned.setting_ == settings[np.argmax(expected)]
    assert len(set(expected)) > 2


def test_the_sweeps_share_one_fit_of_each_voxel(monkeypatch):
    counted, real = [], hierarchy_levels.fit_voxels

    def counting(values, *others):
        counted.append(values.shape[1])
        return real(values, *others)

    monkeypatch.setattr(hierarchy_levels, "fit_voxels", counting)
    VoxelHierarchy(series(), SETTINGS, folds=3, keep_all=True).fit(ROWS, POSITIVE)
    assert sum(counted) == (3 + 1) * MASK.sum()


@pytest.mark.parametrize(
    ("model", "level"),
    [
        (VoxelHierarchy(series(), [(0.99, 0.5, 5)]), "voxel"),
        (VoxelHierarchy(series(), [(0.6, 0.99, 5)]), "voxel"),
        (VoxelHierarchy(series(values=VALUES * 0), [(0.6, 0, 5), (0.7, 0, 5)]), "voxel"),
        # So strong a ridge leaves an unweighted patch no better than the larger class.
        (VoxelHierarchy(series(), [(0.6, 0.6, 5)], (1, 1e-4, 1), False), "patch"),
    ],
)
def test_with_nothing_passing_it_says_so_and_predicts_the_prior(model, level):
    model.fit(ROWS, np.where(POSITIVE, "ill", "well"))
    assert model.levels_.shortfall == level
    assert model.predict_proba(ROWS)[:, 0] == pytest.approx(19 / PEOPLE)
    assert set(model.predict(ROWS)) == {"well"}


def test_the_single_classifier_with_no_voxel_predicts_the_prior():
    model = SelectedVoxelLogistic(series(), t_s=0.99).fit(ROWS, POSITIVE)
    assert model.predict_proba(ROWS)[:, 1] == pytest.approx(19 / PEOPLE)


def test_constant_voxels_that_all_pass_predict_the_prior():
    blank = series(values=VALUES * 0)
    model = VoxelHierarchy(blank, [(0.5, 0.5, 5), (0.5, 0.5, 1)], balanced=False)
    assert model.fit(ROWS, POSITIVE).predict_proba(ROWS)[:, 1] == pytest.approx(
        19 / PEOPLE, abs=1e-4
    )


@pytest.mark.parametrize("rows", [ROWS - 1, ROWS + 0.5, np.hstack([ROWS, ROWS])])
def test_other_inputs_than_peoples_numbers_are_refused(rows):
    with pytest.raises(ValueError, match="people's numbers"):
        VoxelHierarchy(series()).fit(rows, POSITIVE)


@parametrize_with_checks(
    [VoxelHierarchy(settings=((0.65, 0.5, 5), (0.5, 0.5, 1)), folds=2), SelectedVoxelLogistic()]
)
def test_scikit_learn_estimator_checks(estimator, check):
    check(estimator)
