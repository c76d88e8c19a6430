"""Simulated downloads through the workflow: their labels, their headers, and the default cohort."""

import re
import shutil
import sys

from alzflow.files import read_json
from alzflow.simulate.options import DEMO
from harness import ALZFLOW, CHECKOUT, QUICK, USUAL, Project, call, read_rows, snapshot
from PIL import Image
from privacy import files_with_header_secrets

SNAKEMAKE = (sys.executable, "-m", "snakemake", "-s", CHECKOUT / "Snakefile", "--cores", "1")
LABEL_RED = (0xB3, 0x26, 0x1E)


def simulated(folder, *options):
    project = Project(folder)
    call(ALZFLOW, "simulate", project.input, *options)
    call(ALZFLOW, "init", project.study, "--adni", project.input)
    return project


def test_everything_from_a_simulated_download_says_so_and_nothing_else_does(tmp_path):
    project = simulated(tmp_path, "--images=none", "--people=24", "--layout=old")
    project.configure(tasks=[["AD", "CN"]], **QUICK)
    project.configure(xiao2017={"blocks": ["csf"]})
    paper = project.results / "xiao2017"

    def labels(output):
        tables = [*paper.glob("tables/*.tsv"), paper / "metrics.tsv", paper / "predictions.tsv"]
        figures = [Image.open(path).convert("RGB") for path in paper.glob("figures/*.png")]
        assert len(tables) > 2
        assert figures
        return [
            "SIMULATED" in output,
            "SIMULATED" in call(ALZFLOW, "check", project.study),
            (project.results / "SIMULATED.txt").exists(),
            "<title>Simulated data" in (project.results / "report.html").read_text("utf-8"),
            *("simulated" in read_rows(table)[0].values() for table in tables),
            *("Simulated data" in table.read_text("utf-8") for table in paper.glob("tables/*.tex")),
            *(LABEL_RED in {rgb for _, rgb in figure.getcolors(2**24)} for figure in figures),
        ]

    assert all(labels(project.run(*USUAL)))
    next(project.input.rglob("ALZFLOW_SIMULATED.txt")).unlink()
    assert not any(labels(project.run(*USUAL)))


def test_no_name_or_birth_date_of_a_header_reaches_the_results(tmp_path):
    project = simulated(tmp_path, "--images=baseline", "--people=2")
    project.configure(imaging={"resolution_mm": 4})
    before = snapshot(project.input)
    project.run("cohort")
    truth = read_json(project.input / "truth.json")

    scans = [
        row for row in read_rows(project.results / "cohort/scans.tsv") if row["modality"] == "t1"
    ]
    # The second person's first DICOM series lacks a slice, and gives way to its repeat.
    series_of = {f"I{series['image_id']}": series for series in truth["series"]}
    used = [series_of[row["image"]] for row in scans]
    assert [(series["best"], series["form"]) for series in used] == [
        (True, "nifti"),
        (True, "dicom"),
    ]
    leaky = {file.suffix for file in files_with_header_secrets(truth, project.input)}
    assert {".dcm", ".nii"} <= leaky
    assert files_with_header_secrets(truth, project.study) == []
    assert "Simulated data" in (project.results / "qc/index.html").read_text("utf-8")
    assert snapshot(project.input) == before


def test_snakemake_without_settings_simulates_once_a_cohort_that_supports_every_task(tmp_path):
    output = call(*SNAKEMAKE, "results/features/csf.tsv", cwd=tmp_path)
    assert "SIMULATED" in output
    index = read_json(tmp_path / "results/cohort/index.json")
    assert index["simulated"]
    plan = call(*SNAKEMAKE, "all", "audit", "--dry-run", cwd=tmp_path)
    assert plan.count("rule t1:") == DEMO.people
    assert 0 < plan.count("rule follow_up:") < len(index["scans"]) - DEMO.people
    assert "rule simulate:" not in plan
    assert "Leaving out" not in plan

    study = tmp_path / "study"
    study.mkdir()
    (study / "download").symlink_to(tmp_path / "results/simulated_download")
    shutil.copy(CHECKOUT / "config/demo.yaml", study / "config.yaml")
    checked = call(ALZFLOW, "check", study)
    assert not re.search("too few|Cannot run|absent:|has to be downloaded", checked), checked


def test_a_forgotten_configfile_does_not_cost_a_study_its_results(tables):
    def refused():
        before = snapshot(tables.results)
        output = call(*SNAKEMAKE, cwd=tables.study, succeeds=False)
        return "holds a study" in output and snapshot(tables.results) == before

    assert refused()
    tables.run("cohort")
    for lost in (tables.study / "config.yaml", tables.results / "cohort" / "index.json"):
        lost.unlink()
        assert refused()
