"""Subjects folders, as small literal files and as FreeSurfer 6 and 7 really write them."""

import pandas as pd
import pytest
from alzflow.cohort.build import build_index, input_files
from alzflow.cohort.freesurfer.blocks import with_freesurfer
from alzflow.cohort.freesurfer.stats import read_subject, stats_files
from alzflow.cohort.index import Index, Scan, Visit
from alzflow.cohort.problems import Problems
from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.errors import InputError

ASEG = """# Title Segmentation Statistics
# {version}
# Measure EstimatedTotalIntraCranialVol, eTIV, Estimated Total Intracranial Volume, 1500500.5, mm^3
# NRows 2
# ColHeaders  Index SegId NVoxels Volume_mm3 StructName normMean
  1  10      7702     7311.5  Left-Thalamus-Proper   84.7959
  2  17      4418     {hippocampus}  Left-Hippocampus       63.5509
"""
APARC = """# Table of FreeSurfer cortical parcellation anatomical statistics
# ColHeaders StructName NumVert SurfArea GrayVol ThickAvg ThickStd
entorhinal    482    380   1988  {entorhinal} 0.573
frontalpole     0      0      0  0.000 0.000
insula       3200   2100   6900  3.050 0.700
"""
PTID = "002_S_0295"


def write_subject(folder, hippocampus=4000, version="cvs_version 7.4.1", atlas="aparc"):
    (folder / "stats").mkdir(parents=True)
    (folder / "stats/aseg.stats").write_text(ASEG.format(version=version, hippocampus=hippocampus))
    for side, value in (("lh", 3.1), ("rh", 3.2)):
        (folder / f"stats/{side}.{atlas}.stats").write_text(APARC.format(entorhinal=value))
    return folder


def sheet(study, **folders):
    rows = "".join(f"{name},CN,{folder}\n" for name, folder in folders.items())
    (study / "people.csv").write_text("participant,diagnosis,FreeSurfer\n" + rows)
    return {"sheet": "people.csv"}


def test_a_sheets_column_gives_both_blocks_and_the_head_size(tmp_path):
    folder = write_subject(tmp_path / "fs [7] x" / "a")
    cohort = sheet(tmp_path, a="fs [7] x/a", b="fs/unfinished", c="")
    index = build_index(cohort, tmp_path)
    first = {b: {name: v[0] for name, v in block.items()} for b, block in index.blocks.items()}
    assert first == {
        "thickness": {"lh_entorhinal": 3.1, "lh_insula": 3.05}
        | {"rh_entorhinal": 3.2, "rh_insula": 3.05},
        "volume": {"Left-Hippocampus": 4000, "Left-Thalamus": 7311.5},
    }
    assert [visit.icv for visit in index.visits] == [pytest.approx(1500.5, abs=0.01), None, None]
    assert [(e.participant, e.cause) for e in index.exclusions] == [
        ("b", "FreeSurfer results not found"),
        ("c", "No FreeSurfer folder"),
    ]
    assert set(folder.glob("stats/*")) < set(input_files(cohort, tmp_path))


@pytest.mark.parametrize(
    "other",
    [
        {"version": "cvs_version $Id: mri_segstats.c,v 1.121 2016/05/31 17:27:11 greve Exp $"},
        {"version": "FastSurfer_version 2.3.0+abc", "atlas": "aparc.DKTatlas.mapped"},
        {"atlas": "aparc.DKTatlas.mapped"},
    ],
)
def test_two_versions_are_never_pooled(tmp_path, other):
    write_subject(tmp_path / "a", 1, **other)
    write_subject(tmp_path / "b", 2)
    write_subject(tmp_path / "c", 3, "cvs_version 7.4.0")
    index = build_index(sheet(tmp_path, a="a", b="b", c="c"), tmp_path)
    assert index.blocks["volume"]["Left-Hippocampus"] == [None, 2, 3]
    assert [e.cause for e in index.exclusions] == ["Another FreeSurfer version"]
    alone = build_index(sheet(tmp_path, a="a"), tmp_path)
    assert alone.blocks["thickness"]["rh_entorhinal"] == [3.2]


@pytest.mark.parametrize(
    ("name", "month"),
    [
        (PTID, 0),
        (f"{PTID}_sc", 0),
        (f"{PTID}_m12", 12),
        (f"ADNI_{PTID}_MR_MPRAGE_br_raw_20060418193713091_1_S13408_I77", 12),
        (f"{PTID}_2007-05-30", 12),
        ("sub-ADNI002S0295_ses-M012", 12),
        ("sub-ADNI002S0295/ses-M012", 12),
        (f"{PTID}_m06", None),
        (f"{PTID}_v06", None),
        (f"{PTID}_2008-05-30", None),
        (f"{PTID}_m12.long.{PTID}_base", None),
    ],
)
def test_a_subjects_folder_is_matched_by_name(tmp_path, name, month):
    write_subject(tmp_path / "fs" / name, 1)
    write_subject(tmp_path / "fs" / "sub-x_ses-retest", 2)
    write_subject(tmp_path / "fs" / "fsaverage")
    visits = [Visit(PTID, 0, "CN", icv=1, date="2006-05-10")]
    visits += [Visit(PTID, 12, "CN", date="2007-05-10"), Visit("x", 3, "CN")]
    scans = [Scan(PTID, 12, "t1", "p", ["ADNI/MPRAGE/I77"])]
    scans += [Scan("x", 3, "t1", "x", ["sub-x/ses-retest/anat/sub-x_ses-retest_T1w.nii"])]
    index = Index(visits, scans, {"volume": {"CSF": [1.0, 1.0, 1.0]}})
    settings = {"adni": "download", "freesurfer": "fs"}
    index = with_freesurfer(index, {}, settings, tmp_path, Problems("x"))
    expected = [1 if month == visit else None for visit in (0, 12)]
    assert index.blocks["volume"]["Left-Hippocampus"] == [*expected, 2]
    assert "CSF" not in index.blocks["volume"]
    assert index.visits[0].icv != 1
    assert any("1 FreeSurfer folders" in note for note in index.notes) == (month is None)


@pytest.mark.parametrize("name", ["aseg.stats", "rh.aparc.stats"])
@pytest.mark.parametrize("size", [0, 60, -45, -12])
def test_a_truncated_file_is_named(tmp_path, name, size):
    file = write_subject(tmp_path / "a") / "stats" / name
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(InputError, match=f"{name} is cut short"):
        build_index(sheet(tmp_path, a="a"), tmp_path)


def test_one_folder_for_two_people_and_none_at_all_are_problems(tmp_path):
    write_subject(tmp_path / "a")
    with pytest.raises(InputError, match="its own FreeSurfer folder"):
        build_index(sheet(tmp_path, a="a", b="./a/"), tmp_path)
    with pytest.raises(InputError, match="no visit has a FreeSurfer folder"):
        build_index(sheet(tmp_path, a="") | {"freesurfer": "typo"}, tmp_path)


@pytest.mark.parametrize(
    ("name", "version", "thalamus", "entorhinal", "icv"),
    [("aomic-0001", "6.0", 7311.5, 3.817, 1560.839), ("version7", "7.0", 8178.8, 3.053, 1420.434)],
)
def test_real_stats(shared_data, name, version, thalamus, entorhinal, icv):
    subject = read_subject(stats_files(shared_data / "freesurfer" / name))
    assert subject.version == f"FreeSurfer {version}, Desikan regions"
    assert (tuple(subject.thickness), tuple(subject.volume)) == (THICKNESS, VOLUME)
    assert subject.volume["Left-Thalamus"] == thalamus
    assert (subject.thickness["lh_entorhinal"], subject.icv_ml) == (entorhinal, icv)


@pytest.mark.parametrize("side", ["lh", "rh"])
def test_thickness_equals_freesurfers_own_table(shared_data, side):
    folder = shared_data / "freesurfer"
    table = pd.read_csv(folder / f"aomic-thickness-{side}.tsv", sep="\t", index_col=0)
    ours = read_subject(stats_files(folder / "aomic-0001")).thickness
    names = [name for name in THICKNESS if name.startswith(side)]
    assert [ours[n] for n in names] == [table.loc["sub-0001", f"{n}_thickness"] for n in names]
