"""The ways in: the command, plain Snakemake, a BIDS folder and an installed wheel."""

import shutil
import sys
import zipfile

import pytest
from harness import (
    ALZFLOW,
    CHECKOUT,
    USUAL,
    call,
    environment,
    jobs_run,
    read_rows,
    rules_of,
    snapshot,
)

SNAKEMAKE = (sys.executable, "-m", "snakemake", "-s", CHECKOUT / "Snakefile", "--cores", "1")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder of an unpacked wheel, which comes before the checkout on the import path."""
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=CHECKOUT)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site packages")
    return folder / "site packages"


def test_a_wheel_takes_a_cohort_of_tables_to_the_report(installed, tables):
    env = environment(PYTHONPATH=installed, PYTHONDONTWRITEBYTECODE=1, XDG_CACHE_HOME=tables.root)
    before = snapshot(installed)
    output = tables.run(*USUAL, "--printshellcmds", env=env, cwd=tables.root)
    assert str(installed / "alzflow" / "workflow" / "launcher.py") in output
    assert str(CHECKOUT / "workflow_scripts") not in output
    assert snapshot(installed) == before

    metrics = read_rows(tables.results / "xiao2017" / "metrics.tsv")
    aucs = [row for row in metrics if (row["metric"], row["headline"]) == ("auc", "true")]
    assert [row["task"] for row in aucs] == ["1 vs 0"] * 2
    assert all(float(row["value"]) > 0.9 for row in aucs)
    assert "1 vs 0" in (tables.results / "report.html").read_text("utf-8")
    assert not (tables.results / "resources").exists()


def test_a_wheel_of_the_same_version_reruns_nothing(installed, project):
    assert project.planned(*USUAL, workflow=installed / "alzflow" / "bundled") == set()
    assert "Everything is up to date" in project.run(*USUAL, env=environment(PYTHONPATH=installed))


def test_the_report_covers_papers_that_have_run_or_are_asked_for(project):
    project.configure(seed=1)
    assert "fit" in rules_of(project.planned("report"))
    shutil.rmtree(project.results / "xiao2017")
    assert "fit" in rules_of(project.planned("xiao2017", "report"))
    assert jobs_run(project.run("report")) == {"report_page"}
    assert "Xiao et al" not in (project.results / "report.html").read_text("utf-8")


def test_plain_snakemake_from_another_folder(tables):
    places = ["--directory", "study", "--configfile", "study/config.yaml"]
    call(*SNAKEMAKE, "features", *places, cwd=tables.root)
    rows = read_rows(tables.results / "features" / "csf.tsv")
    assert [row["participant"] for row in rows[:2]] == ["000", "001"]
    assert "Everything is up to date" in tables.run("features")


def test_settings_without_a_cohort_get_no_simulated_one(tmp_path):
    (tmp_path / "my.yaml").write_text("seed: 1")
    output = call(*SNAKEMAKE, "--configfile", "my.yaml", cwd=tmp_path, succeeds=False)
    assert "No cohort is set" in output


def test_a_bids_folder_of_the_same_scans_reprocesses_nothing(project):
    bids = project.root / "bids"
    rows = project.rows[:3]
    for row in rows:
        scan = bids / f"sub-{row['participant']}" / "anat" / f"sub-{row['participant']}_T1w.nii.gz"
        scan.parent.mkdir(parents=True)
        shutil.copy(project.input / row["t1"], scan)
    lines = [f"sub-{row['participant']}\t{row['diagnosis']}\n" for row in rows]
    (bids / "participants.tsv").write_text("".join(["participant_id\tdiagnosis\n", *lines]))
    (project.study / "config.yaml").unlink()
    call(ALZFLOW, "init", project.study, "--bids", bids)
    project.configure(imaging={"resolution_mm": 4})
    assert jobs_run(project.run("cohort")) == {"index", "qc_page", "accept", "views"}
    assert len(read_rows(project.results / "cohort" / "scans.tsv")) == 3


def test_a_terminal_gets_a_progress_bar(tables):
    output = tables.run("cohort", env=environment(TTY_COMPATIBLE=1, TERM="xterm", COLUMNS=100))
    assert "━" in output
    assert not jobs_run(output)
