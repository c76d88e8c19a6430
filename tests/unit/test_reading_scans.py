"""Scans in each format, and files that cannot be used."""

import errno
import gzip

import nibabel as nib
import numpy as np
import pytest
from alzflow.cohort.analyze import WithAxes
from alzflow.imaging import reading
from alzflow.imaging.reading import UnusableScanError, read_scan

DATA = np.random.default_rng(0).integers(0, 900, (30, 32, 34)).astype(np.int16)
AFFINE = nib.affines.from_matvec(np.diag([-4.0, 4, 4]), (58, -62, -66))


def write(path, data=DATA, affine=AFFINE, kind=nib.Nifti1Image):
    kind(data, affine).to_filename(path)
    return path


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.nii", nib.Nifti1Image),
        ("a b.nii.gz", nib.Nifti2Image),
        ("a.mgz", nib.MGHImage),
        ("a.img", nib.Nifti1Pair),
        ("a.hdr", nib.Spm2AnalyzeImage),
    ],
)
def test_formats_give_the_same_volume(tmp_path, name, kind):
    scan = read_scan(write(tmp_path / name, kind=kind))
    np.testing.assert_array_equal(scan.data, DATA)
    np.testing.assert_allclose(scan.affine, AFFINE)


def test_a_single_frame_and_missing_values_are_read(tmp_path):
    data = DATA.astype(np.float32)[..., None]
    data[0, 0, :3, 0] = np.nan, np.inf, -5
    scan = read_scan(write(tmp_path / "a.nii", data))
    assert scan.data[0, 0, :4].tolist() == [0, 0, 0, DATA[0, 0, 3]]


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.mgz"])
@pytest.mark.parametrize("kept", [0, 0.001, 0.5])
def test_a_truncated_file_is_unusable(tmp_path, name, kept):
    path = write(tmp_path / name, kind=nib.MGHImage if "mgz" in name else nib.Nifti1Image)
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(UnusableScanError, match="cut short"):
        read_scan(path)


@pytest.mark.parametrize(
    ("data", "affine", "cause"),
    [
        (DATA * 0, AFFINE, "blank"),
        (DATA[:, :, 0], AFFINE, "not one 3-D volume"),
        (np.stack([DATA, DATA], -1), AFFINE, "not one 3-D volume"),
        (DATA, None, "no orientation"),
        (DATA, np.diag([4, 4, 10, 1]), "10 mm long"),
        (DATA, np.diag([0.004, 0.004, 0.004, 1]), "field of view"),
    ],
)
def test_unusable_images_name_the_cause(tmp_path, data, affine, cause):
    with pytest.raises(UnusableScanError, match=cause):
        read_scan(write(tmp_path / "a.nii", data, affine))


@pytest.mark.parametrize("place", np.linspace(0.1, 0.99, 8))
def test_one_changed_bit_in_a_compressed_file_is_noticed(tmp_path, place):
    path = write(tmp_path / "a.nii.gz")
    content = bytearray(path.read_bytes())
    content[int(len(content) * place)] ^= 4
    path.write_bytes(content)
    with pytest.raises(UnusableScanError, match="damaged"):
        read_scan(path)


def test_half_an_analyze_pair_is_unusable(tmp_path):
    write(tmp_path / "a.img", kind=nib.AnalyzeImage).unlink()
    with pytest.raises(UnusableScanError, match=r"no \.img file"):
        read_scan(WithAxes(tmp_path / "a.hdr", "LAS"))


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    header = nib.Nifti1Image(DATA, AFFINE).header
    header.set_data_shape((2000, 2000, 2000))
    (tmp_path / "a.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(100)))
    with pytest.raises(UnusableScanError, match="the limit is"):
        read_scan(tmp_path / "a.nii.gz")


def test_a_folder_without_dicom_is_unusable(tmp_path):
    (tmp_path / "notes.txt").write_text("nothing")
    with pytest.raises(UnusableScanError, match="DICOM"):
        read_scan(tmp_path)


@pytest.mark.parametrize("fault", [OSError(errno.EIO, "disk"), MemoryError()])
def test_a_fault_of_the_machine_is_no_fault_of_the_scan(tmp_path, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr(reading.nib, "load", fail)
    with pytest.raises(type(fault)):
        read_scan(write(tmp_path / "a.nii"))


def test_a_file_that_has_vanished_is_no_fault_of_the_scan(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_scan(tmp_path / "unmounted.nii")
