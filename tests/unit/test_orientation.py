"""Left and right come from a header that agrees with itself, or from a setting. Never a guess."""

import tempfile
from itertools import permutations, product
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from alzflow.cohort.adni.download import walk
from alzflow.cohort.adni.images.choice import choose_scans
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.analyze import WithAxes
from alzflow.cohort.analyze_axes import with_analyze_axes
from alzflow.cohort.build import build_index
from alzflow.cohort.index import Index, Visit
from alzflow.cohort.problems import Problems
from alzflow.errors import InputError
from alzflow.imaging.candidates import source
from alzflow.imaging.custom_atlas import read_custom
from alzflow.imaging.pet.reading import read_frames
from alzflow.imaging.reading import UnusableScanError, read_scan
from alzflow.prediction.origins import differences, origins_of
from alzflow.settings.load import load_settings
from hypothesis import given, settings
from hypothesis import strategies as st
from nibabel.affines import from_matvec
from nibabel.orientations import axcodes2ornt, ornt_transform
from scipy.spatial.transform import Rotation
from series_samples import PTID, series_folder, write_zip

MM = (4.0, 4.5, 5.0)
HEAD = np.random.default_rng(0).integers(500, 900, (26, 24, 22)).astype(np.int16)
RAS = np.diag([*MM, 1])
EVERY_AXES = ["".join(c) for pairs in permutations(["LR", "AP", "SI"]) for c in product(*pairs)]


def read_pet(scan):
    (frame,) = read_frames(scan).volumes
    return frame


def assert_is_the_head(volume):
    image = nib.as_closest_canonical(nib.Nifti1Image(volume.data, volume.affine))
    np.testing.assert_array_equal(image.get_fdata(), HEAD)
    assert image.header.get_zooms() == pytest.approx(MM)


def write_forms(path, to_sform, codes=(1, 1)):
    image = nib.Nifti1Image(HEAD, None)
    image.set_qform(RAS, codes[0])
    image.set_sform(from_matvec(to_sform, (3, -40, 7)) @ RAS, codes[1])
    image.to_filename(path)
    return path


def write_analyze(path, axes="ASL", head=HEAD, kind=nib.AnalyzeImage):
    """4-D and big-endian, as in OASIS-1."""
    turn = ornt_transform(axcodes2ornt("RAS"), axcodes2ornt(axes))
    stored = nib.Nifti1Image(head, RAS).as_reoriented(turn)
    data = np.asarray(stored.dataobj)[..., None]
    header = kind.header_class(endianness=">")
    header.set_data_dtype(">i2")
    header.set_data_shape(data.shape)
    header.set_zooms((*stored.header.get_zooms(), 1))
    path.parent.mkdir(parents=True, exist_ok=True)
    kind(data, None if kind is nib.AnalyzeImage else stored.affine, header).to_filename(path)
    return path


@pytest.mark.parametrize("read", [read_scan, read_pet])
@pytest.mark.parametrize(
    ("signs", "cause"),
    [
        ((-1, 1, 1), "mirror image"),
        ((1, 1, -1), "mirror image"),
        ((-1, -1, 1), "half turn"),
        ((-1, 1, -1), "half turn"),
    ],
)
def test_forms_that_disagree_on_left_and_right_are_refused(tmp_path, read, signs, cause):
    with pytest.raises(UnusableScanError, match=f"qform and sform disagree.*{cause}.*code to 0"):
        read(write_forms(tmp_path / "a.nii", np.diag(signs)))


@pytest.mark.parametrize(("codes", "first_axis"), [((1, 0), "R"), ((0, 1), "L")])
def test_the_remedy_of_clearing_one_code_works(tmp_path, codes, first_axis):
    scan = read_scan(write_forms(tmp_path / "a.nii", np.diag([-1, 1, 1]), codes))
    assert nib.aff2axcodes(scan.affine)[0] == first_axis


@settings(derandomize=True, max_examples=20, deadline=None)
@given(seed=st.integers(0, 2**16), degrees=st.floats(0, 90), code=st.integers(1, 5))
def test_a_registration_in_the_sform_is_accepted_unless_it_mirrors(seed, degrees, code):
    random = np.random.default_rng(seed)
    turn = Rotation.from_rotvec(Rotation.random(None, random).apply([degrees, 0, 0]), True)
    fit = turn.as_matrix() @ (np.eye(3) + random.uniform(-0.1, 0.1, (3, 3)))
    with tempfile.TemporaryDirectory() as folder:
        scan = read_scan(write_forms(Path(folder, "a.nii"), fit, (1, code)))
        np.testing.assert_allclose(scan.affine[:3, :3], fit * MM, atol=1e-5)
        with pytest.raises(UnusableScanError, match="mirror image"):
            read_scan(write_forms(Path(folder, "b.nii"), fit * [-1, 1, 1], (1, code)))


def test_a_qform_that_is_no_rotation_leaves_the_sform(tmp_path):
    image = nib.Nifti1Image(HEAD, RAS)
    image.header["qform_code"], image.header["quatern_b"] = 1, 5
    image.to_filename(tmp_path / "a.nii")
    assert_is_the_head(read_scan(tmp_path / "a.nii"))


def test_an_atlas_needs_an_orientation_too(tmp_path):
    atlas = {"labels": tmp_path / "a.tsv", "template": "MNI152NLin6Asym"}
    with pytest.raises(InputError, match=r"a\.nii: The header's qform and sform disagree"):
        read_custom(atlas | {"image": write_forms(tmp_path / "a.nii", np.diag([-1, 1, 1]))})
    with pytest.raises(InputError, match=r"a\.img: .*Analyze.*Convert it to NIfTI"):
        read_custom(atlas | {"image": write_analyze(tmp_path / "a.img")})


@pytest.mark.parametrize("read", [read_scan, read_pet])
def test_analyze_is_read_with_any_axes_and_never_without(tmp_path, read):
    for axes in EVERY_AXES:
        assert_is_the_head(read(WithAxes(write_analyze(tmp_path / f"{axes}.img", axes), axes)))
    with pytest.raises(UnusableScanError, match="which way its axes run"):
        read(tmp_path / "ASL.hdr")


def test_las_gives_the_matrix_of_earlier_releases(tmp_path):
    path = write_analyze(tmp_path / "a.img", "LAS")
    np.testing.assert_array_equal(read_scan(WithAxes(path, "LAS")).affine, nib.load(path).affine)


@pytest.mark.parametrize("content", [b"1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n", b"MATLAB"])
def test_a_mat_file_that_is_not_spms_is_named(tmp_path, content):
    (tmp_path / "a.mat").write_bytes(content)
    with pytest.raises(UnusableScanError, match=r"a\.mat, beside the image"):
        read_scan(write_analyze(tmp_path / "a.img"))


def index_of(study, axes, t1="", pet=""):
    (study / "people.csv").write_text(f"participant,diagnosis,t1,pet\na,CN,{t1},{pet}\n")
    cohort = load_settings([], {"cohort": {"sheet": "people.csv", "analyze_axes": axes}})["cohort"]
    return build_index(cohort, study)


@pytest.mark.parametrize("name", ["a.hdr", "a.img", "A.IMG", "a.img.gz", "mpr-1.4dfp.hdr"])
def test_the_index_asks_for_the_axes(tmp_path, name):
    write_analyze(tmp_path / name)
    with pytest.raises(InputError, match=rf"(?s){name} is in the Analyze.*OASIS-1.*ASL.*LAS"):
        index_of(tmp_path, None, name)
    (scan,) = index_of(tmp_path, "asl", name).scans
    assert_is_the_head(read_scan(WithAxes(tmp_path / name, scan.analyze_axes)))


@pytest.mark.parametrize("kind", [nib.Spm2AnalyzeImage, nib.Nifti1Pair, nib.Nifti2Pair])
@pytest.mark.parametrize("name", ["mpr-1.nifti.img", "A.HDR", "a.img.gz"])
def test_a_pair_with_its_own_orientation_ignores_the_setting(tmp_path, kind, name):
    path = write_analyze(tmp_path / name, "PIR", kind=kind)
    for axes in (None, "LAS"):
        assert index_of(tmp_path, axes, name).scans[0].analyze_axes is None
    assert_is_the_head(read_scan(WithAxes(path, "LAS")))


def test_an_empty_mat_file_gives_no_orientation(tmp_path):
    write_analyze(tmp_path / "a.img")
    (tmp_path / "a.mat").touch()
    assert index_of(tmp_path, "ASL", "a.img").scans[0].analyze_axes == "ASL"


def test_t1_and_a_folder_of_pet_have_axes_of_their_own(tmp_path):
    write_analyze(tmp_path / "t1.img")
    write_analyze(tmp_path / "pet" / "frames" / "1.img", "LPI")
    with pytest.raises(InputError, match="1 problem:\n  - the PET scan pet is in the Analyze"):
        index_of(tmp_path, {"t1": "ASL"}, "t1.img", "pet")
    index = index_of(tmp_path, {"t1": "ASL", "pet": "lpi"}, "t1.img", "pet")
    assert [scan.analyze_axes for scan in index.scans + index.pet] == ["ASL", "LPI"]
    assert_is_the_head(read_pet(WithAxes(tmp_path / "pet", "LPI")))

    nib.Nifti1Image(HEAD, RAS).to_filename(tmp_path / "pet" / "converted.nii")
    assert index_of(tmp_path, None, pet="pet").pet[0].analyze_axes is None
    assert_is_the_head(read_pet(tmp_path / "pet"))


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("ending", ["img", "img.gz"])
@pytest.mark.parametrize("kind", [nib.AnalyzeImage, nib.Spm2AnalyzeImage, nib.Nifti1Pair])
def test_analyze_in_an_adni_download(tmp_path, zipped, ending, kind):
    root = tmp_path / "download"
    for modality, description, image in (("MR", "MPRAGE", "I1"), ("PT", "Raw_FDG", "I2")):
        folder = series_folder(root, description, "2006-04-18_08_20_30", image)
        write_analyze(folder / f"ADNI_{modality}_x_S1_{image}.{ending}", kind=kind)
    if zipped:
        root = write_zip(tmp_path / "a.zip", root, list(root.rglob("*_S1_*")))
    problems, visits = Problems("the download"), [Visit(PTID, 0, "CN", date="2006-05-10")]
    chosen = choose_scans(walk(tmp_path, root, problems), visits, None, Shelf([], problems))
    index = with_analyze_axes(Index(visits, chosen.t1, pet=chosen.pet), "ASL", tmp_path, problems)
    for (scan,), read in ((index.scans, read_scan), (index.pet, read_pet)):
        assert scan.analyze_axes == ("ASL" if kind is nib.AnalyzeImage else None)
        files = {"image": scan.series[0]["image"], "folders": map(Path, scan.series[0]["folders"])}
        assert_is_the_head(read(source({"files": files, "axes": scan.analyze_axes})))


@pytest.mark.parametrize("axes", ["LRS", "AS", "ASLI", "XYZ", "ASL\n", 1, {"pet": "LLS"}])
def test_impossible_axes_are_refused(axes):
    with pytest.raises(InputError, match=r"analyze_axes.*Write three letters"):
        load_settings([], {"cohort": {"analyze_axes": axes}})


def test_a_model_applies_to_a_study_that_stores_its_files_differently():
    then, now = (
        origins_of(["gm_aal", "pet_aal"], load_settings([], given), Index([], []), {})
        for given in ({"cohort": {"analyze_axes": "ASL"}}, {})
    )
    assert not list(differences(then, now))
