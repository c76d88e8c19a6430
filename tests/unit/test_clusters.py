import numpy as np
import pytest
from alzflow.features.vbm import read_vbm_matrix
from alzflow.methods import voxel_statistics
from alzflow.methods.clusters import ClusterVolumes
from alzflow.methods.sharing import Shared
from alzflow.methods.voxel_statistics import compare_groups, usable_covariates
from hypothesis import given, settings
from hypothesis import strategies as st
from nilearn.glm import compute_contrast
from nilearn.glm.first_level import run_glm
from nilearn.image import smooth_img
from scipy import stats
from vbm_cohort import write_cohort

TWO_GROUPS = np.repeat([0, 1], 15)


def test_matrix_rows_equal_nilearn_smoothing_inside_the_mask(tmp_path):
    _, blocks = write_cohort(tmp_path, {"AD": 2, "CN": 1})
    matrix = read_vbm_matrix(blocks["vbm"])
    assert isinstance(matrix.voxels, np.memmap)
    assert matrix.participants == ["p000", "p001", "p002"]
    for participant, row in zip(matrix.participants, matrix.voxels, strict=True):
        expected = smooth_img(tmp_path / f"{participant}.nii", 8).get_fdata()[matrix.mask]
        np.testing.assert_allclose(row, expected, atol=1e-6)


@pytest.mark.parametrize("groups", [2, 3])
@pytest.mark.parametrize("n_covariates", [0, 3])
def test_t_and_f_maps_equal_nilearn(groups, n_covariates, monkeypatch):
    monkeypatch.setattr(voxel_statistics, "CHUNK_VALUES", 1)
    rng = np.random.default_rng(0)
    labels = np.resize([*range(groups), 0], 40)
    covariates = rng.normal([1500, 70, 0], [100, 8, 1], (40, 3))[:, :n_covariates]
    covariates += labels[:, None]
    maps = rng.normal(0.6, 0.02, (40, 12, 11, 10)).astype(np.float32)
    maps[:, :4] += 0.05 * labels[:, None, None, None]

    design = np.column_stack([np.eye(groups)[labels], covariates])
    identity = np.eye(design.shape[1])
    contrast = (identity[: groups - 1] - identity[groups - 1]).squeeze()
    model = run_glm(maps.reshape(40, -1).astype(float), design, noise_model="ols")
    expected = compute_contrast(*model, contrast, "t" if groups == 2 else "F").stat()
    X = np.column_stack([maps.reshape(40, -1), covariates])
    found = ClusterVolumes(n_covariates=n_covariates).fit(X, labels).statistic_
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(st.integers(0, 10**6), st.sampled_from([0, 0.5, 1.5]), st.sampled_from([2, 3]))
def test_fdr_threshold_equals_scipy(seed, effect, groups):
    labels = np.resize(range(groups), 30)
    voxels = np.random.default_rng(seed).normal(size=(30, 400))
    voxels[:, :100] += effect * labels[:, None]
    p = stats.f_oneway(*(voxels[labels == group] for group in range(groups))).pvalue
    test = compare_groups(voxels, np.arange(30), labels, np.empty((30, 0)))
    np.testing.assert_array_equal(test.f >= test.f_at(0.01), p <= 0.01)
    survives = stats.false_discovery_control(p) <= 0.05
    np.testing.assert_array_equal(test.f >= test.f_at_fdr(0.05), survives)


def paired_noise(shape):
    """Both groups have the very same noise, so only what is planted differs."""
    return np.tile(np.random.default_rng(0).normal(size=(15, *shape)), (2, *[1] * len(shape)))


def test_clusters_are_split_by_sign_ordered_by_size_and_padded():
    maps = paired_noise((10, 10, 10))
    maps[:15, 1:3, 1:3, 1:3] += 5
    maps[:15, 3:6, 1:4, 1:4] -= 5
    mask = np.ones((10, 10, 10), bool)
    mask[0] = False
    fitted = ClusterVolumes(Shared(mask), n_clusters=3).fit(maps[:, mask], TWO_GROUPS)
    expected = [maps[:, 3:6, 1:4, 1:4], maps[:, 1:3, 1:3, 1:3], maps * 0]
    volumes = np.transpose([cluster.sum(axis=(1, 2, 3)) for cluster in expected])
    assert fitted.corrected_
    np.testing.assert_allclose(fitted.transform(maps[:, mask]), volumes, atol=1e-4)

    rows = np.arange(30)[::-1, None]
    stored = ClusterVolumes(Shared(mask), Shared(maps[:, mask]), n_clusters=1)
    found = stored.fit_transform(rows, TWO_GROUPS[::-1])
    np.testing.assert_allclose(found, volumes[::-1, :1], atol=1e-4)


def test_uncorrected_threshold_is_the_fallback_and_no_cluster_gives_zeros():
    voxels = paired_noise((2000,))
    voxels[:, 0] = 0.5
    voxels[:15, 7] += 1.2 * voxels[:, 7].std()
    weak = ClusterVolumes(p=0.01).fit(voxels, TWO_GROUPS)
    assert not weak.corrected_
    assert np.flatnonzero(weak.labels_).tolist() == [7]
    assert weak.statistic_[0] == 0
    nothing = ClusterVolumes(p=1e-6).fit_transform(voxels, TWO_GROUPS)
    np.testing.assert_array_equal(nothing, np.zeros((30, 8)))


def test_covariates_that_cannot_be_adjusted_for_are_dropped_with_a_reason():
    noise = np.random.default_rng(0).normal(size=30)
    gappy = np.where(np.arange(30) % 5 == 0, np.nan, noise)
    one_group = np.where(TWO_GROUPS == 0, np.nan, noise)
    columns = [gappy, 30 + 40 * TWO_GROUPS + noise, noise * np.nan, one_group, noise * 0, gappy * 2]
    kept, dropped = usable_covariates(np.transpose(columns), TWO_GROUPS)
    assert kept.shape == (30, 1)
    np.testing.assert_array_equal(kept[::5], 0)
    expected = {1: "overlap", 2: "unknown", 3: "unknown", 4: "same for", 5: "estimated"}
    assert dropped.keys() == expected.keys()
    assert all(word in dropped[column] for column, word in expected.items())
