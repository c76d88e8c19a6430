"""The parts that find a brain and judge a scan, each against a known truth."""

import numpy as np
import phantoms
import pytest
from alzflow.imaging.affine import find_affine
from alzflow.imaging.artefacts import edge_widths_mm, ghosting
from alzflow.imaging.background import with_empty_background
from alzflow.imaging.peeling import peeled
from alzflow.imaging.robust import quantile_fit
from alzflow.imaging.template import Template
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume, transform_points
from hypothesis import given, settings
from hypothesis import strategies as st
from nibabel.affines import from_matvec
from scipy.spatial.transform import Rotation
from sklearn.linear_model import QuantileRegressor

RADIUS = np.linalg.norm(np.indices((41, 41, 41)) - 20, axis=0)


@pytest.fixture(scope="module")
def head():
    image = phantoms.head(1, brain_scale=0.95)
    return Volume(image.get_fdata(dtype="f4"), image.affine)


@pytest.fixture(scope="module")
def reference(template_folder):
    return Template.load(template_folder).reference


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.floats(0.85, 1.15), st.floats(-25, 25), st.floats(-12, 12), st.floats(0, 4))
def test_the_affine_fit_follows_size_and_pose_under_any_shading(
    head, reference, size, pitch, roll, bias
):
    move = from_matvec(size * Rotation.from_euler("xy", [pitch, roll], degrees=True).as_matrix())
    grid = head.padded(24)
    moved = head.moved(move).resampled(grid)
    radius = np.linalg.norm(grid.like(np.ones(grid.shape, bool)).points(), axis=0)
    field = 1 + bias * np.minimum(radius.reshape(grid.shape) ** 2 / 90**2, 1.5)
    there = find_affine(moved.like(moved.data * field), reference) @ move
    brain = reference.within(0.5, reference.t1.grid(10)).points()
    back = transform_points(there @ np.linalg.inv(find_affine(head, reference)), brain)
    assert np.linalg.norm(back - brain, axis=0).mean() < 1.5


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.floats(60, 2000), st.booleans())
def test_a_negative_offset_is_taken_out(offset, masked):
    ball = np.float32(np.where(RADIUS < 12, 500, 100) * (RADIUS > 5))
    inside = RADIUS < 18 if masked else True
    found = with_empty_background((ball - np.float32(offset + 0.25)) * inside)
    np.testing.assert_allclose(found[RADIUS < 18], ball[RADIUS < 18], atol=0.01)
    assert not masked or not found[RADIUS > 20].any()


def test_ringing_below_zero_is_no_offset():
    ball = np.float32(np.select([RADIUS < 12, RADIUS < 13], [500, -20]))
    np.testing.assert_array_equal(with_empty_background(ball), np.maximum(ball, 0))


def test_random_air_is_emptied_and_the_head_is_kept():
    data = np.where(RADIUS < 15, 3000, np.random.default_rng(0).uniform(0, 4095, RADIUS.shape))
    found = with_empty_background(data)
    assert (found[RADIUS < 13] == 3000).all()
    assert np.mean(found[RADIUS > 17] == 0) > 0.99


def test_peeling_darkens_a_shell_but_for_its_bridge():
    data = np.float32(np.select([RADIUS < 12, RADIUS < 15, RADIUS < 18], [0.8, 0.1, 1.1]))
    data[20, 20, 30:36] = 0.8
    found = peeled(Volume(data, np.eye(4)), -RADIUS, RADIUS < 8, 25)
    np.testing.assert_array_equal(found[RADIUS < 12], data[RADIUS < 12])
    assert found[20, 20, 36] == pytest.approx(0.8)
    assert np.mean(found[(RADIUS >= 15) & (RADIUS < 18)] > 0.11) < 0.001


def test_the_quantile_fit_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    design = np.c_[np.ones(800), random.uniform(-1, 1, (800, 2))]
    values = design @ [1, 0.5, -2] - random.exponential(0.5, 800)
    exact = QuantileRegressor(quantile=0.9, alpha=0, fit_intercept=False).fit(design, values)
    np.testing.assert_allclose(quantile_fit(design, values, 0.9), exact.coef_, atol=0.02)


def test_a_known_blur_is_measured_along_each_axis():
    noise = Volume(np.random.default_rng(0).normal(size=(90, 90, 90)), np.eye(4))
    fwhm_mm = np.array([3, 4, 7])
    smooth = noise.smoothed(fwhm_mm / FWHM_PER_SIGMA)
    np.testing.assert_allclose(edge_widths_mm(smooth.like(smooth.data + 5)), fwhm_mm, rtol=0.08)


@pytest.mark.parametrize("axis", range(3))
def test_a_ghost_is_measured_at_its_strength(head, axis):
    white = head.like(np.float32(head.data > 440))
    ghost = 0.15 * np.roll(head.data, head.shape[axis] // 2, axis)
    assert ghosting(head, white) < 0.03
    assert ghosting(head.like(head.data + ghost), white) == pytest.approx(0.15, abs=0.04)
