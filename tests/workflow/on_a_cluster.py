"""The shipped profiles, with a real Slurm. `.ci/run` names this file, and provides for it."""

import shutil
import subprocess
import time
from collections import Counter

import yaml
from conftest import HOSTILE_FOLDER
from harness import ALZFLOW, USUAL, Project, assert_same_results, call, jobs_run, read_rows

QUICK_POLLS = {"seconds-between-status-checks": 1, "max-status-checks-per-second": 100}


def site_profile(folder, settings):
    folder.mkdir()
    (folder / "config.yaml").write_text(yaml.safe_dump(QUICK_POLLS | settings))
    return folder


def submissions():
    """Every job that Slurm remembers, oldest first."""
    fields = {"id": "%i", "state": "%T", "what": "%k", "cores": "%C", "memory": "%m"}
    fields |= {"partition": "%P", "account": "%a"}
    listed = call("squeue", "-h", "--states=all", "--sort=i", "-o", "|".join(fields.values()))
    return [dict(zip(fields, line.split("|"), strict=True)) for line in listed.splitlines()]


def scan_groups():
    return [job for job in submissions() if job["what"].startswith("rule_scans")]


def provenance(project):
    parts = ("cohort", "xiao2017")
    return [(project.results / part / "provenance.json").read_text("utf-8") for part in parts]


def test_slurm_retries_a_cancelled_job_and_gives_the_plain_runs_results(finished, tmp_path):
    project = Project(tmp_path / "a study é")
    shutil.copytree(finished.project.input, project.input)
    project.study.mkdir()
    shutil.copy(finished.project.study / "config.yaml", project.study)
    site = {
        "default-resources": {"slurm_account": "lab", "slurm_partition": "site"},
        "slurm-status-command": "squeue",
        "slurm-init-seconds-before-status-checks": 1,
    }
    profiles = ["--profile", "slurm", "--profile", site_profile(tmp_path / "site", site)]
    screen = tmp_path / "screen"
    with (
        screen.open("w") as stream,
        subprocess.Popen([ALZFLOW, "run", project.study, *USUAL, *profiles], stderr=stream) as run,
    ):
        while not (running := [job for job in scan_groups() if job["state"] == "RUNNING"]):
            assert run.poll() is None, screen.read_text()
            time.sleep(0.5)
        call("scancel", running[0]["id"])
    output = screen.read_text()
    assert run.returncode == 0, output
    assert output.count("Failed: ") == 1, output

    jobs = submissions()[1:]  # the first saw to it that Slurm works
    assert {(job["account"], job["partition"]) for job in jobs} == {("lab", "site")}
    assert Counter((job["state"], job["cores"], job["memory"]) for job in scan_groups()) == {
        ("COMPLETED", "1", "2000M"): len(project.rows) - 1,
        ("CANCELLED", "1", "2000M"): 1,
        ("COMPLETED", "1", "4000M"): 1,
    }
    assert sum("rule_fit" in job["what"] for job in jobs) == 4  # nested has two shares

    assert_same_results(project.results, finished.project.results)
    assert provenance(project) == provenance(finished.project)
    excluded = read_rows(project.results / "cohort/exclusions.tsv")
    assert [row["participant"] for row in excluded] == ["broken"]
    assert not list(tmp_path.rglob("PWNED"))
    assert "Everything is up to date" in project.run(*USUAL)


def test_any_scheduler_keeps_to_the_settings_that_the_run_started_with(tables, tmp_path_factory):
    plain = Project(shutil.copytree(tables.root, tmp_path_factory.mktemp("plain") / "copy"))
    plain.run("xiao2017")
    config = (tables.study / "config.yaml").read_text()
    submit = tables.root / "submit"
    submit.write_text('grep -q ^seed config.yaml || echo "seed: 5" >> config.yaml\nsh "$1" >&2\n')
    site = site_profile(tables.root / "site", {"cluster-generic-submit-cmd": f"sh {submit}"})
    assert "summarise xiao2017" in jobs_run(
        tables.run("xiao2017", "--profile=cluster", "--profile", site)
    )
    assert (tables.study / "config.yaml").read_text() == f"{config}seed: 5\n"
    assert_same_results(tables.results, plain.results)
    assert provenance(tables) == provenance(plain)
    (tables.study / "config.yaml").write_text(config)
    assert "Everything is up to date" in tables.run("xiao2017")


def test_a_study_whose_path_would_become_code_is_never_submitted(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd") / HOSTILE_FOLDER
    project = Project(shutil.copytree(tables.root, folder))
    before = submissions()
    output = project.run("xiao2017", "--profile", "slurm", succeeds=False)
    assert "cannot be used on a cluster" in output
    assert submissions() == before
