"""Bad scans are excluded. Crashes, kills and full disks are failures, and exclude nobody."""

import base64
import os
import shutil
import signal
import subprocess
import time

import psutil
import pytest
from alzflow.evaluation.tasks import Task
from alzflow.workflow import paths
from harness import ALZFLOW, USUAL, environment, jobs_run, read_rows, rules_of
from phantoms import write_head
from test_further_scans import write_pet

STATUS = "results/derivatives/sub-p1/ses-M000/anat/sub-p1_ses-M000_status.json"


def start(project, *arguments, until, **options):
    """A run in a process group of its own, at the moment when `until()` first holds."""
    run = subprocess.Popen(
        [ALZFLOW, "run", project.study, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )
    while not until():
        assert run.poll() is None, run.stderr.read()
        time.sleep(0.01)
    return run


def test_a_killed_job_fails_the_run_and_the_next_run_recovers(project, tmp_path):
    (project.study / STATUS).unlink()
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    env = environment(TMPDIR=temporary)
    run = start(project, "cohort", until=lambda: any(temporary.glob("alzflow-*")), env=env)
    for child in psutil.Process(run.pid).children(recursive=True):
        child.kill()
    output = run.communicate()[1]
    assert run.returncode == 1
    assert "Failed: t1 p1 M000" in output
    assert "was killed" in output
    assert not (project.study / STATUS).exists()

    assert "t1 p1 M000" in jobs_run(project.run("cohort", env=env))
    excluded = read_rows(project.results / "cohort" / "exclusions.tsv")
    assert [row["participant"] for row in excluded] == ["broken"]
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    ("rule", "name"),
    [
        ("t1", STATUS),
        ("pet", paths.fill(paths.PET.status, label="p1", session="M000")),
        ("follow_up", paths.fill(paths.VOLUME.status, label="p1", session="M012")),
    ],
    ids=["t1", "pet", "follow_up"],
)
def test_lack_of_memory_and_a_full_disk_are_named_and_exclude_nobody(project, rule, name):
    write_pet(project.input / "pet.nii.gz", seed=0)
    write_head(project.input / "later.nii.gz", seed=0, atrophy=0.2)
    first = project.rows[0] | {"month": 0, "pet": "pet.nii.gz", "diagnosis": "MCI"}
    project.write_sheet([first, first | {"month": 12, "pet": "", "t1": "later.nii.gz"}])
    project.configure(longitudinal={"voxel_mm": 6})
    status = project.study / name
    status.unlink(missing_ok=True)

    def workers():
        launchers = []
        for process in psutil.process_iter(["cmdline", "cwd"]):
            words = process.info["cmdline"] or []
            if process.info["cwd"] == str(project.study) and words[-3:-2] == [rule]:
                launchers.append(process)
        return [one for one in launchers if one.parent() in launchers]

    run = start(project, name, until=workers)
    workers()[0].kill()  # as the kernel does, to the largest process
    output = run.communicate()[1]
    assert run.returncode == 1
    assert f"Failed: {rule} p1" in output
    assert "as happens when memory runs out" in output
    assert not status.exists()

    status.parent.mkdir(parents=True, exist_ok=True)
    status.with_name(f".partial-{status.name}").symlink_to("/dev/full")
    output = project.run(name, succeeds=False)
    assert f"Failed: {rule} p1" in output
    assert "The disk is full" in output
    assert not status.exists()


def test_over_a_fifth_failing_stops_and_points_to_the_qc_page(project):
    extra = [project.rows[0] | {"participant": f"bad{n}", "t1": f"{n}.nii"} for n in range(4)]
    for row in extra:
        (project.input / row["t1"]).write_text(row["participant"])
    project.write_sheet(project.rows + extra)
    output = project.run("cohort", succeeds=False)
    assert "5 of 11 scans failed quality control" in output
    assert "results/qc/index.html" in output
    page = project.results / "qc" / "index.html"
    assert "bad3" in page.read_text("utf-8")
    page.unlink()
    assert "5 of 11 scans failed" in project.snakemake("cohort", succeeds=False)
    assert page.exists()

    project.configure(qc={"reject": ["bad0"]})
    assert set(rules_of(jobs_run(project.run("cohort")))) == {"qc_page", "accept", "views"}


def test_a_second_run_is_refused_and_one_killed_amid_a_split_fit_resumes(tables):
    fit = f"results/xiao2017/fits/{Task(('1', '0')).slug}_nested.json"
    split = fit, "--cores=1", "--set-scatter=fit=2"
    run = start(tables, *split, until=lambda: len(list(tables.study.glob("logs/*/*-of-2.log"))) > 1)
    try:
        os.killpg(run.pid, signal.SIGSTOP)
        assert "Another run is working in" in tables.run("features", succeeds=False)
        assert "Another run is working in" in tables.snakemake(
            "features", "--rerun-incomplete", succeeds=False
        )
    finally:
        os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
    assert rules_of(jobs_run(tables.run(*split))) == {"fit_share": 1, "fit": 1}
    resumed = (tables.study / fit).read_bytes()
    assert rules_of(jobs_run(tables.run(fit, "--force"))) == {"fit": 1}
    assert (tables.study / fit).read_bytes() == resumed


def test_a_job_that_a_killed_run_did_not_live_to_record_is_redone(tables):
    block = "results/features/csf.tsv"
    tables.run("features")
    name = base64.urlsafe_b64encode(block.encode()).decode()
    (tables.study / ".snakemake/metadata" / name).unlink()
    (tables.study / ".snakemake/incomplete" / name).write_text('{"external_jobid": null}')
    assert jobs_run(tables.run("features")) == {"sheet_block csf"}


def test_results_without_their_records_are_never_called_up_to_date(tables):
    tables.run("results/cohort/index.json")
    (tables.study / ".snakemake").rename(tables.root / "records")
    # Twice, since a refusal must not leave anything that passes for records.
    for run in (tables.snakemake, tables.run, tables.run):
        assert "has lost its records" in run("results/cohort/index.json", succeeds=False)
    shutil.copytree(tables.root / "records", tables.study / ".snakemake", dirs_exist_ok=True)
    assert "Everything is up to date" in tables.run("results/cohort/index.json")


def test_a_run_says_which_columns_a_glob_left_out(tables):
    tables.write_sheet([row | {"marker_id": row["marker0"]} for row in tables.rows])
    assert tables.run("cohort").count("leaves out marker_id") == 1


def test_a_run_points_to_no_result_that_it_left_stale(tables):
    (tables.results / "xiao2017").mkdir(parents=True)
    tables.configure(cohort={"blocks": {}})
    ending = tables.run().partition("Done.")[2]
    assert "report.html" in ending
    assert "results/xiao2017" not in ending
    assert "xiao2017" in ending.partition("Left out")[2]
    ending = tables.run("cohort").partition("Done.")[2]
    assert "results/cohort" in ending
    assert "report.html" not in ending


def test_a_bad_sheet_is_explained_on_the_screen(tables):
    tables.write_sheet([{"Name": "a", "diagnosis": "1"}])
    for output in (tables.run(succeeds=False), tables.snakemake(succeeds=False)):
        assert output.count("people.csv has ") == 1
        assert "participant" in output


def test_a_paper_that_the_cohort_cannot_support(tables):
    tables.configure(cohort={"blocks": {}})
    assert "xiao2017 needs one of the blocks csf" in tables.run("xiao2017", succeeds=False)
    assert "Leaving out xiao2017" in tables.run()
    assert (tables.results / "report.html").exists()


def test_a_misspelt_override_stops_the_run_before_any_scan(project):
    (project.study / STATUS).unlink()
    project.configure(qc={"reject": ["p11"]})
    assert "'p11' is not in the cohort" in project.run(*USUAL, succeeds=False)
    assert not (project.study / STATUS).exists()
