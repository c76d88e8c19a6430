"""Volumes, warps and the upright frame, against nilearn and closed forms."""

import itertools

import nibabel as nib
import numpy as np
import pytest
from alzflow.imaging.upright import as_stored, turn_upright, world_to_upright
from alzflow.imaging.volume import Volume, transform_points
from alzflow.imaging.warp import Warp
from hypothesis import given, settings
from hypothesis import strategies as st
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from nilearn.image import resample_img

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
