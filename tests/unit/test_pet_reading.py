"""Every form of a PET scan gives the same frames, or a reason."""

import gzip

import nibabel as nib
import numpy as np
import pytest
from alzflow.cohort.adni.images.descriptions import kind_of
from alzflow.cohort.pieces import Pieces
from alzflow.imaging.pet import levels
from alzflow.imaging.pet.reading import read_frames
from alzflow.imaging.reading import UnusableScanError
from nibabel import ecat
from pet_samples import write_interfile
from series_samples import PATIENT_NAME, write_dynamic_dicom, write_zip

SHAPE = (20, 22, 24)
MM = 5.0
AFFINE = np.diag([MM, MM, MM, 1])


def activity(count):
    return np.random.default_rng(count).uniform(500, 1000, (*SHAPE, count)).astype(np.float32)


def stacked(source):
    frames = read_frames(source).volumes
    upright = [nib.as_closest_canonical(nib.Nifti1Image(one.data, one.affine)) for one in frames]
    return np.stack([one.get_fdata() for one in upright], axis=-1)


def write_nifti(path, data, affine=AFFINE):
    path.parent.mkdir(parents=True, exist_ok=True)
    nib.Nifti1Image(data, affine).to_filename(path)
    return path


def write_ecat(path, frames, starts):
    main = np.zeros((), ecat.hdr_dtype.newbyteorder(">"))
    main["magic_number"], main["sw_version"], main["file_type"] = b"MATRIX72v", 74, 7
    main["num_frames"], main["ecat_calibration_factor"] = len(starts), 2
    main["patient_orientation"] = 8  # unknown
    directory = np.zeros((32, 4), ">i4")
    directory[0] = 31 - len(starts), 2, 0, len(starts)
    body = b""
    for number, start in enumerate(starts):
        header = np.zeros((), ecat.subhdr_dtype.newbyteorder(">"))
        header["data_type"], header["frame_start_time"] = 6, start
        header["scale_factor"] = scale = 0.02 * (number + 1)
        for axis, size in zip("xyz", SHAPE, strict=True):
            header[f"{axis}_dimension"], header[f"{axis}_pixel_size"] = size, MM / 10
        first = 3 + len(body) // 512
        body += header.tobytes().ljust(512, b"\0")
        body += np.rint(frames[..., number] / scale / 2).astype(">i2").tobytes("F")
        body += bytes(-len(body) % 512)
        directory[number + 1] = 0x01010001 + number, first, 2 + len(body) // 512, 1
    path.write_bytes(main.tobytes().ljust(512, b"\0") + directory.tobytes() + body)
    return path


def refusal(source):
    with pytest.raises(UnusableScanError) as caught:
        read_frames(source)
    return str(caught.value)


@pytest.mark.parametrize("name", ["pet.nii", "pet.nii.gz", "pet.img", "pet.mgz"])
@pytest.mark.parametrize("count", [1, 6, 33])
def test_the_last_six_frames_of_a_file_are_read(tmp_path, name, count):
    frames = activity(count)
    nib.save(nib.Nifti1Image(frames.squeeze(), AFFINE), tmp_path / name)
    np.testing.assert_array_equal(stacked(tmp_path / name), frames[..., -6:])


def test_negative_noise_is_kept_and_undefined_voxels_are_zero(tmp_path):
    frames = activity(1)
    frames[3, 4, 5:8, 0] = -40, np.nan, np.inf
    assert stacked(write_nifti(tmp_path / "pet.nii", frames))[3, 4, 5:8, 0].tolist() == [-40, 0, 0]


def test_a_file_for_each_frame_in_a_zip_and_a_folder(tmp_path):
    frames, folder = activity(6), tmp_path / "ADNI" / "I1"
    files = [write_nifti(folder / f"PT_{t}_S1_I1.nii", frames[..., t]) for t in range(6)]
    write_zip(tmp_path / "part.zip", tmp_path, files[:4])
    for file in files[:3]:
        file.unlink()
    (folder / f"{files[5].name}.gz").write_bytes(gzip.compress(files[5].read_bytes()))
    pieces = Pieces("I1", (folder, tmp_path / "part.zip" / "ADNI" / "I1"))
    np.testing.assert_array_equal(stacked(pieces), frames)
    (tmp_path / "part.zip").write_bytes(b"PK")
    assert "zip file is damaged" in refusal(pieces)


def test_more_files_than_late_frames_are_refused(tmp_path):
    for t in range(7):
        write_nifti(tmp_path / f"{t}.nii", activity(1))
    assert "7 files, and nothing says which" in refusal(tmp_path)


@pytest.mark.parametrize("count", [1, 8])
def test_dicom_frames_come_in_order_of_time_with_each_slices_scale(tmp_path, count):
    frames = activity(count)
    write_dynamic_dicom(tmp_path, frames)
    np.testing.assert_allclose(stacked(tmp_path), frames[..., -6:], atol=0.1)


@pytest.mark.parametrize(
    ("lost", "cut", "reason"),
    [([20], [], "missing or doubled"), ([20, 21], [], "gap of 10 mm"), ([], [20], "")],
)
def test_an_incomplete_dicom_series_is_refused(tmp_path, lost, cut, reason):
    files = write_dynamic_dicom(tmp_path, activity(2))
    for number in lost:
        files[number].unlink()
    for number in cut:
        files[number].write_bytes(files[number].read_bytes()[:-300])
    message = refusal(tmp_path)
    assert reason in message
    assert PATIENT_NAME not in message


def test_ecat_frames_are_ordered_by_their_times(tmp_path):
    frames, starts = activity(8), [70, 0, 10, 20, 30, 40, 50, 60]
    path = write_ecat(tmp_path / "pet.v", frames, starts)
    np.testing.assert_allclose(stacked(path), frames[..., [3, 4, 5, 6, 7, 0]], atol=0.2)
    assert not read_frames(path).oriented
    path.write_bytes(path.read_bytes()[:-5000])
    assert "cut short" in refusal(path)


def test_interfile_is_a_pair_of_files_for_each_frame(tmp_path):
    frames = activity(2)
    files = [write_interfile(tmp_path / f"PT_{t}_S1_I1.i", frames[..., t], MM) for t in range(2)]
    np.testing.assert_array_equal(stacked(Pieces("I1", (tmp_path,))), frames)
    assert not read_frames(files[0]).oriented
    assert "4-byte floats" in refusal(write_interfile(files[0], frames, MM, "signed integer"))
    assert "not of the size" in refusal(write_interfile(files[0], frames, MM))
    files[1].unlink()
    assert "lacks its .i" in refusal(files[1].with_suffix(".i.hdr"))


@pytest.mark.parametrize(
    ("data", "mm", "reason"),
    [
        (activity(2) * np.float32([1, 0]), MM, "blank"),
        (activity(1)[:, :, 0, 0], MM, "neither a volume"),
        (activity(1), 0.2, "field of view"),
        (activity(1), 20, "voxels are 20 mm"),
        (activity(1) * 1e30, MM, "no activities"),
    ],
)
def test_what_can_be_no_head_is_refused(tmp_path, data, mm, reason):
    assert reason in refusal(write_nifti(tmp_path / "pet.nii", data, np.diag([mm, mm, mm, 1])))


def test_a_nifti_file_without_orientation_is_refused(tmp_path):
    assert "no orientation" in refusal(write_nifti(tmp_path / "pet.nii", activity(2), None))


@pytest.mark.parametrize("name", ["pet.nii", "pet.nii.gz", "pet.v", "pet.i.hdr", "a.dcm", "a.mnc"])
@pytest.mark.parametrize("content", [b"", b"MATRIX72v" + bytes(range(256)) * 9])
def test_a_damaged_or_unknown_file_is_a_fault_of_the_scan(tmp_path, name, content):
    if name.endswith(".hdr"):
        (tmp_path / "pet.i").touch()
    (tmp_path / name).write_bytes(content)
    assert refusal(tmp_path / name)
    assert refusal(tmp_path)


def test_a_body_scanners_field_of_view_is_cut_to_the_head(tmp_path):
    data = np.zeros((160, 160, 40), np.float32)
    data[100:120, 30:52, 8:32] = activity(1)[..., 0]
    (head,) = read_frames(write_nifti(tmp_path / "pet.nii", data)).volumes
    assert max(head.shape) < 40
    assert head.data.sum() == pytest.approx(data.sum())
    assert head.like(head.data > 0).points().min(axis=1).tolist() == [500, 150, 40]


@pytest.mark.parametrize(
    ("description", "level", "fwhm_mm"),
    [
        ("ADNI_Brain_PET__Raw_FDG", "original", 5),
        ("Dy1_[F-18]FDG_4i_16s", "original", 5),
        ("Co-registered_Dynamic", "co-registered frames", 5),
        ("Co-registered,_Averaged", "averaged", 5),
        ("Coreg,_Avg,_Standardized_Image_and_Voxel_Size", "standardised", 5),
        ("Coreg,_Avg,_Std_Img_and_Vox_Siz,_Uniform_6mm_Res", "uniform 6 mm", 6),
        ("Coreg,_Avg,_Std_Img_and_Vox_Siz,_Uniform_Resolution", "uniform 8 mm", 8),
    ],
)
def test_adnis_levels(description, level, fwhm_mm):
    assert levels.adni_level(kind_of(description, True, False).version) == level
    assert levels.fwhm_mm(level, scanner_fwhm_mm=5) == fwhm_mm
