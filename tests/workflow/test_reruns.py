"""A change reruns what depends on it, and nothing else."""

import os
import shutil

import nibabel as nib
import numpy as np
import pytest
from harness import USUAL, copy_workflow, jobs_run, read_rows, rules_of, snapshot
from phantoms import write_head

DRAWING = {"draw", "report_page"}
ANALYSIS = {"fit", "summarise"} | DRAWING
GATHERING = {"qc_page", "accept", "views", "scan_block", "vbm"} | ANALYSIS
PER_SCAN = {"t1", "regional", "texture"}


def jobs_of_scan(label):
    return {
        f"t1 {label} M000",
        f"texture {label} M000",
        f"regional {label} M000 neuromorphometrics",
    }


def per_scan(jobs):
    return {job for job in jobs if job.split()[0] in PER_SCAN}


def test_a_moved_study_reruns_nothing(project):
    project.root = project.root.rename(project.root.with_name("moved"))
    before = snapshot(project.results)
    assert "Everything is up to date" in project.run(*USUAL)
    assert snapshot(project.results) == before
    project.root.rename(project.root.with_name("copy"))


def test_a_moved_input_only_rewrites_the_lists_of_paths(project):
    elsewhere = project.input.rename(project.root / "elsewhere")
    project.configure(cohort={"sheet": str(elsewhere / "people.csv")})
    assert jobs_run(project.run(*USUAL)) == {"index", "qc_page", "views", "report_page"}
    scans = read_rows(project.results / "cohort" / "scans.tsv")
    assert all(row["path"].startswith(str(elsewhere)) for row in scans)


def test_touching_the_input_or_reinstalling_reruns_nothing(project, tmp_path):
    for path in project.input.iterdir():
        path.touch()
    assert project.planned(*USUAL, workflow=copy_workflow(tmp_path / "reinstalled")) == set()


def test_a_scan_replaced_by_an_older_file_is_processed_again_alone(project):
    assert project.planned(*USUAL) == set()
    scan = project.input / project.rows[1]["t1"]
    write_head(scan, seed=99)
    os.utime(scan, (1e9, 1e9))
    jobs = project.planned(*USUAL)
    assert per_scan(jobs) == jobs_of_scan("p2")
    assert set(rules_of(jobs)) == {"index"} | PER_SCAN | GATHERING


def test_an_edited_sheet_and_a_new_participant_process_only_the_new_scan(project):
    write_head(project.input / "new.nii.gz", seed=98)
    rows = project.rows[::-1]
    rows[0]["diagnosis"], rows[1]["tau"] = rows[1]["diagnosis"], "70"
    project.write_sheet([*rows, rows[1] | {"participant": "p0", "t1": "new.nii.gz"}])
    before = snapshot(project.results / "derivatives")
    assert per_scan(jobs_run(project.run("features"))) == jobs_of_scan("p0")
    assert before.items() < snapshot(project.results / "derivatives").items()
    features = project.results / "features"
    assert "p0" in {row["participant"] for row in read_rows(features / "texture.tsv")}
    assert [float(row["tau"]) for row in read_rows(features / "csf.tsv")].count(70) == 2


def test_a_column_that_no_paper_uses_refits_nothing(project):
    project.write_sheet([row | {"tau": "1", "remark": "seen"} for row in project.rows])
    expected = {"index", "sheet_block", "qc_page", "views", "report_page"}
    assert set(rules_of(project.planned(*USUAL))) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"xiao2017": {"svm": {"c": [1, 4], "gamma": [1]}}}, ANALYSIS),
        ({"seed": 1}, ANALYSIS),
        ({"xiao2017": {"vbm": {"smoothing_mm": 6}}}, {"vbm"} | ANALYSIS),
        ({"texture": {"grey_levels": 16}}, {"texture", "scan_block"} | ANALYSIS),
        ({"atlases": ["aal"]}, {"atlas", "regional", "scan_block", "report_page"}),
        ({"atlas_dir": "atlases"}, {"report_page"}),
        ({"qc": {"reject": ["p1"]}}, GATHERING),
        ({"imaging": {"seed": 2}}, PER_SCAN | GATHERING),
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else "",
)
def test_a_setting_reruns_what_uses_it(project, change, expected):
    project.configure(**change)
    assert set(rules_of(project.planned(*USUAL))) == expected


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("workflow_scripts/alzflow/cli/check.py", set()),
        ("workflow_scripts/alzflow/papers/xiao2017/outputs.py", DRAWING),
        ("workflow_scripts/alzflow/papers/xiao2017/analysis.py", ANALYSIS),
        ("workflow_scripts/alzflow/features/texture.py", {"texture", "scan_block"} | ANALYSIS),
        ("workflow_scripts/alzflow/cohort/sheet.py", {"index"}),
        ("workflow_scripts/alzflow/steps/t1.py", PER_SCAN | GATHERING),
        ("config/papers/xiao2017.printed.yaml", DRAWING),
    ],
)
def test_a_code_change_reruns_what_imports_it(project, tmp_path, file, expected):
    workflow = copy_workflow(tmp_path / "edited")
    with (workflow / file).open("a") as source:
        source.write("\nedited: 1\n")  # valid both as Python and as YAML
    assert set(rules_of(project.planned(*USUAL, workflow=workflow))) == expected


def test_maps_remade_under_an_unchanged_status_still_reach_the_features(project):
    status = next(project.results.glob("derivatives/sub-p1/*/anat/*_status.json"))
    before = status.read_bytes()
    scan = project.input / project.rows[0]["t1"]
    scan.write_bytes(scan.read_bytes() + bytes(8))  # gzip ignores the padding
    project.run("cohort")
    assert status.read_bytes() == before
    jobs = project.planned("xiao2017")
    assert per_scan(jobs) == {"texture p1 M000"}
    assert "vbm" in jobs


def test_a_custom_atlas_follows_its_content(project):
    atlases = project.results / "resources" / "atlases"
    shutil.copy(atlases / "neuromorphometrics.nii.gz", project.root / "a.nii.gz")
    shutil.copy(atlases / "neuromorphometrics.tsv", project.root / "a.tsv")
    mine = {"image": "../a.nii.gz", "labels": "../a.tsv", "template": "MNI152NLin2009aSym"}
    project.configure(custom_atlases={"mine": mine})
    target = "results/resources/atlases/mine.nii.gz"
    assert jobs_run(project.run(target)) == {"atlas mine"}

    renamed = (project.root / "a.nii.gz").rename(project.root / "b.nii.gz")
    project.configure(custom_atlases={"mine": mine | {"image": str(renamed)}})
    assert project.planned(target) == set()
    image = nib.load(renamed)
    nib.save(nib.Nifti1Image(np.asarray(image.dataobj)[::-1], image.affine), renamed)
    assert project.planned(target) == {"atlas mine"}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("xiao2017/figures", DRAWING),
        ("xiao2017/fits/*_nested.json", ANALYSIS),
        ("features/vbm.npy", {"vbm"} | ANALYSIS),
        ("derivatives/sub-p1/*/anat/*_block-texture.json", {"texture", "scan_block"} | ANALYSIS),
    ],
)
def test_a_file_that_a_failed_job_took_with_it_is_made_again(project, pattern, expected):
    next(project.results.glob(pattern)).rename(project.root / "gone")
    assert set(rules_of(project.planned("report"))) == expected


def test_several_changes_at_once_do_not_hide_each_other(project):
    project.write_sheet([row | {"tau": "1"} for row in project.rows])
    project.configure(qc={"reject": ["p1"]})
    project.run("features")
    rows = read_rows(project.results / "features" / "texture.tsv")
    assert len(rows) == 5
    assert "p1" not in {row["participant"] for row in rows}
