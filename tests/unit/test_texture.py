import mahotas
import nibabel as nib
import numpy as np
import pytest
from alzflow.errors import InputError
from alzflow.features.cooccurrence import STEPS, cooccurrence, haralick
from alzflow.features.texture import texture_features
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor

SETTINGS = {
    "planes": {"axial": [-2, 4], "coronal": [0]},
    "grey_levels": 32,
    "distances": [1, 2, 3, 4, 5],
    "gabor": {"window": 3, "sigma": 1.0, "frequencies": [0.5, 0.25, 0.125, 0.1]},
}
# In the order of mahotas' first eleven.
STATISTICS = [
    "angular_second_moment",
    "contrast",
    "correlation",
    "sum_of_squares",
    "inverse_difference_moment",
    "sum_average",
    "sum_variance",
    "sum_entropy",
    "entropy",
    "difference_variance",
    "difference_entropy",
]


@pytest.fixture(scope="module")
def brain():
    noise = np.random.default_rng(0).normal(size=(40, 44, 36))
    texture = ndimage.gaussian_filter(noise, (2, 1, 0.6))
    volume = np.clip(120 + 40 * texture / texture.std(), 8, 255).astype(np.uint8)
    x, y, z = np.indices(volume.shape)
    return volume * ((x - 20) ** 2 + (y - 22) ** 2 + (z - 18) ** 2 < 16**2)


def features_of(volume, folder, origin=(-20, -22, -18), **changes):
    path = folder / "brain.nii.gz"
    nib.save(nib.Nifti1Image(volume, nib.affines.from_matvec(np.eye(3), origin)), path)
    return texture_features(path, SETTINGS | changes)


def planes_of(volume):
    """As the libraries want them: x along each row."""
    return [volume[:, :, 16].T, volume[:, :, 22].T, volume[:, 22, :].T]


def test_the_block_has_the_papers_columns(brain, tmp_path):
    names = features_of(brain, tmp_path)
    assert sum(name.startswith("glcm_") for name in names) == 220
    assert sum(name.startswith("gabor_") for name in names) == 64


@pytest.mark.parametrize("distance", SETTINGS["distances"])
def test_cooccurrence_features_equal_mahotas(brain, tmp_path, distance):
    ours = features_of(brain, tmp_path)
    options = {"distance": distance, "ignore_zeros": True, "use_x_minus_y_variance": True}
    theirs = np.mean([mahotas.features.haralick(p // 8, **options) for p in planes_of(brain)], 0)
    for angle, row in zip((0, 45, 90, 135), theirs, strict=True):
        values = [ours[f"glcm_{name}_d{distance}_a{angle}"] for name in STATISTICS]
        np.testing.assert_allclose(values, row[:11], rtol=1e-9)


def test_gabor_features_equal_scikit_image(brain, tmp_path):
    ours = features_of(brain, tmp_path)
    for frequency in SETTINGS["gabor"]["frequencies"]:
        for angle in range(0, 360, 45):
            options = {"theta": np.radians(angle), "sigma_x": 1, "sigma_y": 1, "n_stds": 1}
            magnitudes = [
                np.hypot(*gabor(plane.astype(float), frequency, **options))[
                    ndimage.binary_erosion(plane > 0, np.ones((3, 3)))
                ]
                for plane in planes_of(brain)
            ]
            for name, statistic in (("mean", np.mean), ("variance", np.var)):
                expected = np.mean([statistic(magnitude) for magnitude in magnitudes])
                assert ours[f"gabor_{name}_f{frequency}_a{angle}"] == pytest.approx(expected)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    plane=arrays(
        np.uint8, st.tuples(st.integers(1, 12), st.integers(1, 12)), elements=st.integers(0, 6)
    ),
    distance=st.integers(1, 5),
    angle=st.sampled_from(list(STEPS)),
)
def test_matrices_of_any_masked_plane_equal_scikit_image(plane, distance, angle):
    ours = cooccurrence(plane, plane > 0, 7, distance, angle)
    length = distance * np.hypot(*STEPS[angle])
    theirs = graycomatrix(plane.T, [length], [np.radians(angle)], levels=7, symmetric=True)
    theirs[0] = theirs[:, 0] = 0
    np.testing.assert_array_equal(ours, theirs[:, :, 0, 0])
    if ours.any():
        statistics = haralick(ours)
        for name in ("contrast", "correlation"):
            assert statistics[name] == pytest.approx(graycoprops(theirs, name).item(), abs=1e-9)


def test_planes_are_placed_in_millimetres_and_background_does_not_count(brain, tmp_path):
    padded = features_of(np.pad(brain, (7, 3)), tmp_path, origin=(-27, -29, -25))
    assert padded == pytest.approx(features_of(brain, tmp_path))


def test_a_plane_that_misses_the_brain_does_not_count(brain, tmp_path):
    with_empty = features_of(brain, tmp_path, planes={"axial": [4, -18]})
    assert with_empty == features_of(brain, tmp_path, planes={"axial": [4]})
    assert features_of(np.zeros_like(brain), tmp_path) == {}


def test_a_plane_outside_the_grid_is_refused(brain, tmp_path):
    with pytest.raises(InputError, match="axial plane at -19 mm"):
        features_of(brain, tmp_path, planes={"axial": [-19]})
