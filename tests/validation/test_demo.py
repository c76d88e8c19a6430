"""The whole demo, against the truth of its simulated download."""

import resource
import subprocess
import sys
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from alzflow.files import read_json
from alzflow.papers.registry import PAPERS
from alzflow.papers.stored import Fit
from alzflow.tsv import read_tsv
from privacy import files_with_header_secrets

# The maps are smoothed to this width, which spreads a difference beyond its place.
SMOOTHING_MM = 8


def run_demo(study):
    command = [Path(sys.executable).with_name("alzflow"), "demo", study]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = run_demo(folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"\nThe demo took {sum(after[:2]) - sum(before[:2]):.0f} s of CPU")
    assert str(folder / "results" / "report.html") in output
    assert "Brainnetome" in output
    return folder


@pytest.fixture(scope="module")
def truth(study):
    return read_json(study / "download" / "truth.json")


def test_every_paper_runs_every_task_and_a_second_run_redoes_nothing(study):
    for paper in PAPERS:
        assert read_tsv(study / "results" / paper / "tasks.tsv")["skipped"].isna().all()
    for analysis in ("compare", "audit"):
        assert len(read_tsv(study / "results" / analysis / "metrics.tsv"))
    output = run_demo(study)
    assert "Everything is up to date" in output
    assert "Simulating" not in output


def test_everyone_has_their_best_scan_and_no_header_leaks(study, truth):
    scans = read_tsv(study / "results" / "cohort" / "scans.tsv").query("chain == 't1'")
    best = {f"I{series['image_id']}" for series in truth["series"] if series["best"]}
    assert len(scans) == len(truth["people"])
    assert set(scans["image"]) <= best
    assert files_with_header_secrets(truth, study / "results", study / "logs") == []


def beyond_mm(points, balls):
    """How far each point lies outside the nearest ball."""
    distances = [np.linalg.norm(points - b["centre_mm"], axis=1) - b["radius_mm"] for b in balls]
    return np.min(distances, axis=0)


@pytest.mark.parametrize("protocol", ["published", "nested"])
def test_xiao2017_finds_its_clusters_on_the_planted_atrophy(study, truth, protocol):
    fit = Fit.load(next(study.glob(f"results/xiao2017/fits/AD-vs-CN-*_{protocol}.json")))
    clusters, statistic = (nib.load(fit.image(name)) for name in ("clusters", "statistic"))
    lost = (clusters.get_fdata() > 0) & (statistic.get_fdata() < 0)
    voxels = nib.affines.apply_affine(clusters.affine, np.argwhere(lost))
    share = np.mean(beyond_mm(voxels, truth["planted"]["atrophy"]) < SMOOTHING_MM / 2)
    peaks = np.array([found["peak_mm"] for found in fit.details["clusters"]["found"][:2]])
    print(f"\nSimulated, {protocol}: {share:.0%} of {len(voxels)} voxels of loss on the atrophy")
    assert share > 0.9
    assert (beyond_mm(peaks, truth["planted"]["atrophy"]) < 0).all()
    assert sorted(np.sign(peaks[:, 0])) == [-1, 1]
