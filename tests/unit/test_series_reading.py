"""From a download's folders and zips to voxels, through the real dcm2niix."""

import os
import shutil
import tarfile
import zipfile
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from alzflow.cohort.adni import archives
from alzflow.cohort.adni.download import walk
from alzflow.cohort.pieces import Pieces
from alzflow.cohort.problems import Problems
from alzflow.errors import InputError
from alzflow.imaging.reading import UnusableScanError, read_scan
from alzflow.workflow import fingerprints
from alzflow.workflow.fingerprints import Fingerprints
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from series_samples import BIRTH_DATE, PATIENT_NAME, noise, series_folder, write_dicom, write_zip

DOWNLOAD = Path("../my [2024] download")
WHEN = "2006-04-18_08_20_30"


@pytest.fixture(autouse=True)
def _in_a_study(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")


@pytest.fixture
def files():
    return write_dicom(series_folder(DOWNLOAD, "MPRAGE", WHEN, "I10"), noise())


def walked(source=DOWNLOAD):
    problems = Problems("the download")
    download = walk(Path(), source, problems)
    problems.raise_if_any()
    return download


def pieces(source=DOWNLOAD):
    return [Pieces(series.image, tuple(series.folders)) for series in walked(source).series]


def fingerprint(source=DOWNLOAD):
    (found,) = Fingerprints(Path("cache.json")).of(pieces(source))
    return found


def assert_holds(source, voxels):
    scan = read_scan(source)
    image = nib.as_closest_canonical(nib.Nifti1Image(scan.data, scan.affine))
    np.testing.assert_array_equal(image.get_fdata()[::-1, ::-1], voxels)


@settings(
    derandomize=True,
    max_examples=6,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(homes=st.lists(st.integers(0, 2), min_size=34, max_size=34))
def test_a_series_is_the_same_however_it_is_spread_over_zips_and_folders(files, homes):
    spread = Path("../spread")
    shutil.rmtree(spread, ignore_errors=True)
    for number in (0, 1):
        part = [file for file, home in zip(files, homes, strict=True) if home == number]
        write_zip(spread / f"part [{number}].zip", DOWNLOAD, part)
    for file in (file for file, home in zip(files, homes, strict=True) if home == 2):
        shutil.copy(file, series_folder(spread, "MPRAGE", WHEN, "I10"))
    (series,) = pieces(spread)
    assert_holds(series, noise())
    assert fingerprint(spread) == fingerprint()


def test_a_series_both_zipped_and_unpacked_counts_once(files):
    before = fingerprint()
    write_zip(DOWNLOAD / "1.zip", DOWNLOAD, files[:9])
    write_zip(DOWNLOAD / "2.zip", DOWNLOAD, files[9:])
    shutil.copy(DOWNLOAD / "2.zip", DOWNLOAD / "2 (1).zip")
    (series,) = pieces()
    assert_holds(series, noise())
    assert fingerprint() == before

    write_dicom(files[0].parent, noise(1))
    assert_holds(series, noise(1))
    assert fingerprint() != before


def test_a_replaced_zip_is_noticed(files):
    archive = write_zip(Path("../a.zip"), DOWNLOAD, files)
    before = fingerprint(archive)
    write_zip(archive, DOWNLOAD, write_dicom(files[0].parent, noise(1)))
    assert fingerprint(archive) != before


@pytest.mark.parametrize("zipped", [False, True])
def test_two_images_in_one_series_folder_are_told_apart(zipped):
    folder = series_folder(DOWNLOAD, "MPRAGE", WHEN, "S10")
    files = [
        *write_dicom(folder, noise(1), image="I1"),
        *write_dicom(folder, noise(2), image="I12"),
    ]
    (folder / f"._{files[0].name}").write_bytes(b"macOS")
    source = write_zip(Path("../a.zip"), DOWNLOAD, folder.iterdir()) if zipped else DOWNLOAD
    found = {series.image: series for series in pieces(source)}
    assert set(found) == {"I1", "I12"}
    assert_holds(found["I1"], noise(1))
    assert_holds(found["I12"], noise(2))
    assert len({series.path for series in walked(source).series}) == 2


def test_files_named_by_uid_take_their_ids_from_the_folders(files):
    for number, file in enumerate(files):
        file.rename(file.with_name(f"1.2.840.113619.{number}"))
    (series,) = pieces()
    assert series.image == "I10"
    assert_holds(series, noise())


def test_a_nifti_file_is_read_from_a_zip():
    folder = series_folder(DOWNLOAD, "MT1__N3m", WHEN, "I7")
    file = folder / "ADNI_002_S_0295_MR_MT1__N3m_Br_20120308103041470_S5_I7.nii"
    nib.save(nib.Nifti1Image(noise(), np.diag([-4.0, -4, 4, 1])), file)
    (series,) = pieces(write_zip(Path("../a.zip"), DOWNLOAD, [file]))
    assert_holds(series, noise())


def cut(file, size):
    file.write_bytes(file.read_bytes()[:size])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda files: files[17].unlink(), "slice is missing"),
        (lambda files: files[0].unlink(), "slice is missing"),
        (lambda files: [file.unlink() for file in files[1::2]], "slice is missing"),
        (lambda files: cut(files[17], 100), "slice is missing"),
        (lambda files: cut(files[17], -500), "cut short|missing|no complete"),
        (lambda files: cut(files[-1], -500), "cut short|missing|no complete"),
        (lambda files: shutil.copy(files[5], files[5].with_name("x_99_S10_I10.dcm")), "doubled"),
        (lambda files: shutil.copy(files[5], files[6]), "doubled"),
        (lambda files: [cut(file, 0) for file in files], "no complete, readable"),
    ],
)
def test_a_damaged_series_is_refused_with_its_fault(files, damage, words):
    damage(files)
    for source in (*pieces(), files[0].parent):
        with pytest.raises(UnusableScanError, match=words):
            read_scan(source)


def test_a_lost_last_slice_is_noticed_where_the_header_counts_them():
    files = write_dicom(Path("series"), noise(), states_count=True)
    files[-1].unlink()
    with pytest.raises(UnusableScanError, match="missing at one end"):
        read_scan(Path("series"))


def test_nothing_of_a_header_is_printed_or_cached(files, capfd):
    (series,) = pieces(write_zip(Path("../a.zip"), DOWNLOAD, files))
    read_scan(series)
    kept = "".join([*capfd.readouterr(), *(f.read_text() for f in Path().rglob("*.json"))])
    assert "I10" in kept
    assert PATIENT_NAME[:8] not in kept
    assert BIRTH_DATE not in kept


def test_a_damaged_entry_fails_its_own_scan_only(files):
    archive = write_zip(Path("../a.zip"), DOWNLOAD, files)
    content = bytearray(archive.read_bytes())
    with zipfile.ZipFile(archive) as zipped:
        content[zipped.infolist()[5].header_offset + 1500] ^= 0xFF
    archive.write_bytes(content)
    with pytest.raises(UnusableScanError, match="zip file is damaged"):
        read_scan(*pieces(archive))


def test_every_damaged_zip_is_named(files):
    cut(write_zip(DOWNLOAD / "short.zip", DOWNLOAD, files), -40)
    (DOWNLOAD / "page.zip").write_text("<html>Your session has ended</html>")
    with pytest.raises(InputError, match=r"(?s)page.zip is cut short.*short.zip is cut.*again"):
        walked()


@pytest.mark.parametrize("name", ["../DXSUM.csv", "a/../../DXSUM.csv", "..\\DXSUM.csv", "{}/x.csv"])
def test_an_entry_that_points_outside_is_refused_and_not_written(tmp_path, name):
    with zipfile.ZipFile("../a.zip", "w") as zipped:
        zipped.writestr(name.format(tmp_path), "RID\n1\n")
    with pytest.raises(InputError, match=r"a\.zip has an entry that points outside its folder"):
        walked(Path("../a.zip"))
    assert not list(tmp_path.rglob("*.csv"))


def test_tables_are_found_beside_and_inside_zips_and_the_rest_is_noted(files):
    (DOWNLOAD / "DXSUM.csv").write_text("loose")
    (DOWNLOAD / "._DXSUM.csv").write_text("hidden")
    (DOWNLOAD / "more.tar.gz").touch()
    (DOWNLOAD / "moved.nii").touch()
    (DOWNLOAD / "loop").symlink_to(".")
    series_folder(DOWNLOAD, "MPRAGE", WHEN, "I11")
    with zipfile.ZipFile(DOWNLOAD / "tables.zip", "w") as zipped:
        zipped.writestr("Study\\MMSE.csv", "zipped")
        zipped.writestr("__MACOSX/Study/MMSE.csv", "hidden")
    download = walked()
    assert {f.name: f.read_text() for f in download.files} == {
        "DXSUM.csv": "loose",
        "MMSE.csv": "zipped",
    }
    assert [series.image for series in download.series] == ["I10"]
    assert [note.rpartition(" ")[2] for note in download.notes] == ["more.tar.gz).", "moved.nii)."]


def test_a_zip_is_read_once(files, monkeypatch):
    archive = write_zip(Path("../a.zip"), DOWNLOAD, files)
    before = fingerprint(archive)
    monkeypatch.setattr(archives.zipfile, "ZipFile", pytest.fail)
    assert fingerprint(archive) == before


def test_in_a_large_study_a_rerun_looks_at_a_few_files_yet_sees_a_replacement(files, monkeypatch):
    monkeypatch.setattr(fingerprints, "EVERY_FILE_UP_TO", 0)
    before = fingerprint()
    looked_at, stat = [], os.stat
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path, **k: looked_at.append(str(path)) or stat(path, **k))
        assert fingerprint() == before
    assert sum(path.endswith(".dcm") for path in looked_at) == 3

    write_dicom(files[0].parent, noise(1))
    overwritten = fingerprint()
    files[7].unlink()
    assert len({before, overwritten, fingerprint()}) == 3


def test_in_a_small_study_one_overwritten_slice_is_noticed(files):
    before = fingerprint()
    shutil.copy(files[5], files[6])
    assert fingerprint() != before


def test_a_real_ge_series_converts(shared_data):
    with tarfile.open(shared_data / "dicom" / "ge-ir-spgr-melon.tar.gz") as archive:
        archive.extractall(filter="data")
    scan = read_scan(Path("ge-ir-spgr-melon"))
    assert sorted(scan.shape) == [196, 256, 256]
    assert max(scan.spacing) == pytest.approx(1.2, abs=1e-3)
