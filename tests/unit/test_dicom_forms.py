"""Enhanced DICOM files and slices with scales of their own, through the real dcm2niix."""

import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
import pydicom
import pytest
from alzflow.imaging.pet.reading import read_frames
from alzflow.imaging.reading import UnusableScanError, read_scan
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydicom.uid import RLELossless
from series_samples import noise, write_dicom, write_dynamic_dicom, write_enhanced

SHAPE = (20, 22, 24)
BALL = np.linalg.norm(np.indices(SHAPE).T - np.divide(SHAPE, 2), axis=-1).T < 9.5


def upright(volume):
    return nib.as_closest_canonical(nib.Nifti1Image(volume.data, volume.affine)).get_fdata()


def pet(source):
    return np.stack(list(map(upright, read_frames(source).volumes)), axis=-1)


def balls(count):
    """Even within a frame, and brighter in each frame than in the last."""
    return (1000 + 9000.0 * BALL)[..., None] * (1 + np.arange(count) / 10)


@pytest.fixture
def slices(tmp_path):
    return write_dicom(tmp_path, noise())


@pytest.mark.parametrize("name", ["t1.dcm", "T1.DCM", "t1.IMA", "IM_0001", "1.2.840.7", "t1.img"])
def test_an_enhanced_file_is_read_alone_under_any_name(tmp_path, slices, name):
    path = write_enhanced(tmp_path / name, slices)
    write_dicom(tmp_path, noise(1), image="I11")
    np.testing.assert_array_equal(upright(read_scan(path))[::-1, ::-1], noise())
    np.testing.assert_array_equal(pet(path)[::-1, ::-1, :, 0], noise())


@pytest.mark.parametrize("read", [read_scan, read_frames])
@pytest.mark.parametrize("name", ["a.dcm", "IM_0001"])
def test_one_slice_named_alone_asks_for_its_folder(tmp_path, slices, read, name):
    with pytest.raises(UnusableScanError, match=r"one slice of a series.*Name the folder"):
        read(slices[3].rename(tmp_path / name))


@pytest.mark.parametrize("read", [read_scan, read_frames])
@pytest.mark.parametrize("size", [0, 300, -5000])
@pytest.mark.parametrize("modality", ["MR", "PT"])
def test_an_enhanced_file_that_is_cut_short_is_refused(tmp_path, slices, read, size, modality):
    if modality == "PT":
        slices = write_dynamic_dicom(tmp_path / "pet", balls(1) / 10)
    path = write_enhanced(tmp_path / "a.dcm", slices)
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(UnusableScanError, match="cut short"):
        read(path)


@pytest.mark.parametrize("read", [read_scan, read_frames])
def test_an_enhanced_file_that_lacks_a_frame_is_refused(tmp_path, slices, read):
    with pytest.raises(UnusableScanError, match="gap of 8 mm"):
        read(write_enhanced(tmp_path / "a.dcm", slices[:9] + slices[10:]))


def test_an_enhanced_file_of_two_images_is_no_t1(tmp_path):
    path = write_enhanced(tmp_path / "a.dcm", write_dynamic_dicom(tmp_path, balls(2) / 10))
    with pytest.raises(UnusableScanError, match="several images, such as echoes"):
        read_scan(path)


@pytest.mark.parametrize("name", ["siemens-raw", "siemens-normalised"])
def test_a_real_enhanced_file_has_its_pixels(shared_data, name):
    path = shared_data / "hard-heads" / name / "t1.dcm"
    scan = read_scan(path)
    assert scan.shape == (96, 128, 128)
    assert scan.spacing == pytest.approx(2, abs=1e-3)
    assert scan.data.sum(dtype=float) == pydicom.dcmread(path).pixel_array.sum()


@settings(derandomize=True, max_examples=8, deadline=None)
@given(
    unit=st.integers(-14, 3).map(lambda power: 10.0**power),
    spread=st.sampled_from([0, 0.02, 3]),
    count=st.integers(1, 3),
    enhanced=st.booleans(),
    maker=st.sampled_from(["SIEMENS", "GE MEDICAL SYSTEMS", "Philips"]),
)
@example(unit=1e-8, spread=3, count=1, enhanced=False, maker="SIEMENS")
@example(unit=1e-8, spread=3, count=3, enhanced=False, maker="SIEMENS")
@example(unit=1e-6, spread=0.02, count=1, enhanced=False, maker="Philips")
@example(unit=1.0, spread=3, count=1, enhanced=True, maker="SIEMENS")
@example(unit=1.0, spread=0, count=3, enhanced=True, maker="GE MEDICAL SYSTEMS")
def test_an_even_ball_is_even_whatever_its_slopes(unit, spread, count, enhanced, maker):
    frames = balls(count) * unit
    slopes = unit * (1 + spread * np.random.default_rng(0).random(1 + count * SHAPE[2]))
    with tempfile.TemporaryDirectory() as folder:
        files = write_dynamic_dicom(Path(folder), frames, slopes.item, maker)
        source = write_enhanced(Path(folder, "pet"), files) if enhanced else Path(folder)
        np.testing.assert_allclose(pet(source), frames, rtol=3e-3)


def test_small_slopes_that_differ_only_between_frames(tmp_path):
    frames = balls(3) * 1e-8
    write_dynamic_dicom(tmp_path, frames, lambda number: 1e-8 * (1 + (number - 1) // SHAPE[2]))
    np.testing.assert_allclose(pet(tmp_path), frames, rtol=3e-3)


def test_a_t1_gets_small_slopes_and_intercepts_and_its_files_stay_as_they_are(tmp_path, slices):
    slopes, intercepts = np.array([1 + np.arange(34) % 4, np.arange(34) % 3]) * 1e-8
    for file, slope, intercept in zip(slices, slopes, intercepts, strict=True):
        header = pydicom.dcmread(file)
        header.RescaleSlope, header.RescaleIntercept = f"{slope:.3g}", f"{intercept:.3g}"
        header.save_as(file)
    (tmp_path / "notes.txt").write_text("no DICOM")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    found = upright(read_scan(tmp_path))[::-1, ::-1]
    np.testing.assert_allclose(found, noise() * slopes + intercepts, rtol=1e-5)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("enhanced", [False, True])
def test_compressed_slices_get_their_slopes(tmp_path, enhanced):
    frames = balls(1) * 1e-8
    files = write_dynamic_dicom(tmp_path, frames, lambda number: 1e-8 * (1 + number % 4))
    for file in [write_enhanced(tmp_path / "pet.dcm", files)] if enhanced else files:
        header = pydicom.dcmread(file)
        header.compress(RLELossless, encoding_plugin="pydicom")
        header.save_as(file)
    np.testing.assert_allclose(pet(tmp_path), frames, rtol=3e-3)


def test_an_enhanced_file_for_each_frame_is_read_in_order_of_time(tmp_path):
    frames = balls(3) / 10
    files = write_dynamic_dicom(tmp_path, frames, maker="Philips")
    for time, name in enumerate("bca"):
        write_enhanced(tmp_path / name, files[time::3])
    np.testing.assert_allclose(pet(tmp_path), frames, rtol=3e-3)
