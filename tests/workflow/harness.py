"""Runs the real command, and real Snakemake, on small simulated studies."""

import csv
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from alzflow.workflow.targets import TARGETS

CHECKOUT = Path(__file__).resolve().parents[2]
ALZFLOW = str(Path(sys.executable).with_name("alzflow"))
# The rules that run no step, and the one that follows every target.
TARGET_RULES = {*TARGETS, "provenance"}
# What `all` makes, with one paper in place of five.
USUAL = ("features", "xiao2017", "report")
QUICK = {
    "gupta2019": {
        "ranks": [2],
        "inner_folds": 2,
        "embedding": {"trees": 5},
        "published": {"repeats": 1, "folds": 2},
    },
    "sheng2022": {
        "inner_folds": 2,
        "trees": 3,
        "selection": {"gamma1": [0.1], "gamma2": [0.3]},
        "published": {"folds": 2},
    },
    "sanchez2021": {"searches": 3, "search": {"generations": [2, 3]}},
    "evaluation": {"folds": 2, "repeats": 1},
    "xiao2017": {
        "selection": {"k": [0, 1]},
        "svm": {"c": [1], "gamma": [1]},
        "inner_folds": 2,
        "published": {"folds": 2, "repeats": 1},
    },
}


def call(*command, succeeds=True, **options):
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
        **options,
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def read_rows(path, delimiter="\t"):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter=delimiter))


def assert_same_results(ours, plain):
    def read(name):
        return (read_rows(results / "xiao2017" / name) for results in (ours, plain))

    keys = ("protocol", "task", "features", "model", "repeat", "fold", "participant")
    found, expected = (
        [[row[key] for key in keys] for row in rows] for rows in read("predictions.tsv")
    )
    assert found
    assert found == expected
    found, expected = (
        [float(row["value"].replace("n/a", "nan")) for row in rows] for rows in read("metrics.tsv")
    )
    assert found == pytest.approx(expected, abs=0.02, nan_ok=True)


def snapshot(folder):
    """Every file below a folder, with the time of its last change."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in files}


def copy_workflow(folder):
    """Another installation of the same version, in which every file is new."""
    skip = shutil.ignore_patterns("__pycache__")
    for name in ("config", "envs", "profiles", "rules", "workflow_scripts"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=skip, copy_function=shutil.copy)
    shutil.copy(CHECKOUT / "Snakefile", folder)
    return folder


def rules_of(jobs):
    return Counter(job.split()[0] for job in jobs)


@dataclass
class Project:
    """A study and its input, side by side in one folder."""

    root: Path

    @property
    def study(self):
        return self.root / "study"

    @property
    def results(self):
        return self.study / "results"

    @property
    def input(self):
        return self.root / "input"

    @property
    def rows(self):
        return read_rows(self.input / "people.csv", ",")

    def write_sheet(self, rows):
        self.input.mkdir(parents=True, exist_ok=True)
        with (self.input / "people.csv").open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, rows[0])
            writer.writeheader()
            writer.writerows(rows)

    def configure(self, **changes):
        self.study.mkdir(parents=True, exist_ok=True)
        config = self.study / "config.yaml"
        settings = yaml.safe_load(config.read_bytes()) if config.exists() else {}
        for key, value in changes.items():
            merge = isinstance(value, dict)
            settings[key] = settings.get(key, {}) | value if merge else value
        config.write_text(yaml.safe_dump(settings))

    def run(self, *arguments, **options):
        return call(ALZFLOW, "run", self.study, *arguments, **options)

    def snakemake(self, *arguments, workflow=CHECKOUT, **options):
        places = ["-s", workflow / "Snakefile", "--configfile", "config.yaml", "--cores", "1"]
        command = [sys.executable, "-m", "snakemake", *arguments, *places]
        return call(*command, cwd=self.study, **options)

    def planned(self, *targets, workflow=CHECKOUT):
        """The jobs of a dry run, as "rule wildcard ...". Only the checkpoint is really run."""
        output = self.snakemake(*targets, "--dry-run", workflow=workflow)
        if "checkpoint index:" in output:
            self.snakemake("results/cohort/index.json", workflow=workflow)
            return {"index"} | self.planned(*targets, workflow=workflow)
        jobs = set()
        for rule, details in re.findall(r"^rule (\w+):\n((?: {4}.*\n)*)", output, re.MULTILINE):
            wildcards = re.search(r"wildcards: (.*)", details)
            values = re.findall(r"=([^,]+)", wildcards[1]) if wildcards else []
            if rule not in TARGET_RULES:
                jobs.add(" ".join([rule, *values]))
        assert jobs or "Nothing to be done" in output, output
        return jobs


def jobs_run(output):
    """The jobs that `alzflow run` reported as done."""
    jobs = re.findall(r"^\[\d+/\d+\] (.*)", output, re.MULTILINE)
    return {job for job in jobs if job.split()[0] not in TARGET_RULES}


def environment(**variables):
    return os.environ | {name: str(value) for name, value in variables.items()}
