"""Volumes, warps and the upright frame, against nilearn and closed forms."""

import itertools

import nibabel as nib
import numpy as np
import pytest
from alzflow.imaging.upright import as_stored, turn_upright, world_to_upright
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume, transform_points
from alzflow.imaging.warp import Warp
from hypothesis import given, settings
from hypothesis import strategies as st
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from nilearn.image import resample_img
from scipy import ndimage

quick = settings(derandomize=True, max_examples=25, deadline=None)
GRID = Volume(np.zeros((30, 34, 28)), from_matvec(np.eye(3) * 2, (-29, -33, -27)))
EVERYWHERE = GRID.like(np.ones(GRID.shape, bool))
CENTRE = GRID.like((np.abs(EVERYWHERE.points()).max(axis=0) < 16).reshape(GRID.shape))


def wavy(seed, size_mm=3):
    phases = np.random.default_rng(seed).uniform(0, 6, (3, 1))
    shifts = size_mm * np.sin(
        EVERYWHERE.points() / 9 + EVERYWHERE.points()[[1, 2, 0]] / 12 + phases
    )
    return Warp(shifts.reshape(3, *GRID.shape).astype(np.float32), GRID.affine)


@quick
@given(
    st.sampled_from(list(itertools.permutations(range(3)))),
    st.tuples(*[st.sampled_from([-1, 1])] * 3),
    st.floats(-0.45, 0.45),
    st.floats(-200, 200),
)
def test_every_way_of_storing_a_head_has_one_upright_form(order, flips, tilt, offset):
    data = np.random.default_rng(0).random((5, 6, 7))
    affine = from_matvec(euler2mat(x=tilt) @ np.diag([1, 1.2, 2]), (offset, 3, -offset))
    image = nib.Nifti1Image(data, affine).as_reoriented(np.c_[order, flips])
    stored = Volume(image.get_fdata(), image.affine)

    upright = turn_upright(stored)
    np.testing.assert_array_equal(upright.data, data)
    np.testing.assert_array_equal(upright.affine, np.diag([1, 1.2, 2, 1]))
    np.testing.assert_array_equal(as_stored(upright.data, stored).data, stored.data)
    brightest = stored.like(stored.data == data.max()).points()
    assert upright.nearest(transform_points(world_to_upright(stored), brightest)) == data.max()


def test_resampling_equals_nilearns():
    data = np.random.default_rng(0).random((50, 50, 50)).astype(np.float32)
    affine = from_matvec(euler2mat(z=0.2) @ np.diag([-2, 2, 2.5]), (55, -40, -60))
    expected = resample_img(nib.Nifti1Image(data, affine), GRID.affine, GRID.shape, "linear")
    volume = Volume(data, affine)
    np.testing.assert_allclose(volume.resampled(GRID).data, expected.get_fdata(), atol=1e-4)
    sampled = volume.sample(CENTRE.points())
    np.testing.assert_allclose(sampled, expected.get_fdata()[CENTRE.data], atol=1e-4)


shapes = st.tuples(*[st.integers(1, 12)] * 3)
seeds = st.integers(0, 2**16)
modes = st.sampled_from(["constant", "nearest"])


@quick
@given(shapes, seeds, modes, st.sampled_from(["f4", "f8", "u1", "i2", "?"]), st.sampled_from("CF"))
def test_sampling_equals_scipys(shape, seed, mode, dtype, order):
    random = np.random.default_rng(seed)
    data = np.asarray(random.uniform(0, 200, shape) * random.integers(0, 2, shape), dtype, order)
    # More than one batch, with some points on voxels, on the edges and beyond them.
    points = (random.integers(-8, 8 * np.array(shape) + 8, (9000, 3)).T / 8).astype(np.float32)
    expected = ndimage.map_coordinates(data.astype(float), points, order=1, mode=mode)
    assert np.abs(Volume(data, np.eye(4)).sample(points, mode) - expected).max() < 1e-4


@quick
@given(shapes, seeds, modes, st.booleans())
def test_resampling_and_reducing_equal_scipys(shape, seed, mode, is_turned):
    random = np.random.default_rng(seed)
    volume = Volume(random.random((20, 26, 23), np.float32), np.eye(4))
    turn = euler2mat(*random.uniform(-1, 1, 3) * is_turned)
    step = random.uniform(0.5, 3)
    grid = Volume(np.zeros(shape), from_matvec(turn * step, random.uniform(-6, 24, 3)))

    def scipys(data, mode):
        return ndimage.affine_transform(data, grid.affine, output_shape=shape, order=1, mode=mode)

    assert np.allclose(volume.resampled(grid, 1, mode).data, scipys(volume.data, mode), 0, 1e-5)
    sigma = np.sqrt(max(step**2 - 1, 0)) / FWHM_PER_SIGMA
    smooth = ndimage.gaussian_filter(volume.data, sigma, truncate=3)
    assert np.allclose(volume.reduced(grid).data, scipys(smooth, "constant"), 0, 1e-5)


def test_a_box_of_a_scaled_file_equals_nibabels(tmp_path):
    steps = np.random.default_rng(0).integers(0, 255, (6, 7, 8), np.uint8)
    Volume(steps, GRID.affine).save(tmp_path / "map.nii.gz", 1 / 255)
    box = np.s_[1:4, 2:7, 3:5]
    expected = nib.load(tmp_path / "map.nii.gz").slicer[box]
    found = Volume.load(tmp_path / "map.nii.gz", box)
    assert np.allclose(found.data, expected.get_fdata(), 0, 1e-6)
    assert np.allclose(found.affine, expected.affine)


def test_labels_are_never_blended():
    labels = Volume(np.repeat([[[10, 30]]], 2, 0).repeat(2, 1), np.eye(4))
    points = np.array([[0.5] * 4, [0.5] * 4, [0.2, 0.45, 0.55, 9]])
    assert labels.sample_labels(points).tolist() == [10, 10, 30, 0]


def test_jacobian_of_a_linear_map_is_its_determinant():
    matrix = np.array([[1.1, 0.2, 0], [0, 0.8, 0.1], [0.3, 0, 1.2]])
    shifts = (matrix - np.eye(3)) @ EVERYWHERE.points()
    jacobian = Warp(shifts.reshape(3, *GRID.shape), GRID.affine).jacobian()
    np.testing.assert_allclose(jacobian.data, np.linalg.det(matrix), rtol=1e-4)


@quick
@given(st.integers(0, 1000))
def test_a_warp_undoes_its_inverse(seed):
    warp, points = wavy(seed), CENTRE.points()
    np.testing.assert_allclose(warp.apply(warp.inverse(CENTRE).apply(points)), points, atol=0.1)


def test_warps_compose_in_order():
    first, second, points = wavy(1), wavy(2), CENTRE.points()
    expected = second.apply(first.apply(points))
    np.testing.assert_allclose(first.then(second).apply(points), expected, atol=1e-3)
    assert np.abs(second.then(first).apply(points) - expected).max() > 0.5


def test_a_stored_warp_keeps_its_precision(tmp_path):
    warp = wavy(3, size_mm=40)
    warp.save(tmp_path / "warp.nii.gz")
    assert Warp.load(tmp_path / "warp.nii.gz").shifts == pytest.approx(
        warp.shifts, abs=1 / 64 + 1e-5
    )
