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
from alzflow.workflow.demo import demo_config
from privacy import files_with_header_secrets

ALZFLOW = Path(sys.executable).with_name("alzflow")
# The maps are smoothed to this width, which spreads a difference beyond its place.
SMOOTHING_MM = 8


def run_demo(study):
    done = subprocess.run([ALZFLOW, "demo", study], capture_output=True, text=True)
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


def clusters_on_the_atrophy(study, protocol):
    """Checks the voxels and the sides, and gives how far the two main peaks lie outside it."""
    atrophy = read_json(study / "download" / "truth.json")["planted"]["atrophy"]
    fit = Fit.load(next(study.glob(f"results/xiao2017/fits/AD-vs-CN-*_{protocol}.json")))
    clusters, statistic = (nib.load(fit.image(name)) for name in ("clusters", "statistic"))
    lost = (clusters.get_fdata() > 0) & (statistic.get_fdata() < 0)
    voxels = nib.affines.apply_affine(clusters.affine, np.argwhere(lost))
    share = np.mean(beyond_mm(voxels, atrophy) < SMOOTHING_MM / 2)
    peaks = np.array([found["peak_mm"] for found in fit.details["clusters"]["found"][:2]])
    outside_mm = beyond_mm(peaks, atrophy)
    print(f"\nSimulated {fit.counts}, {protocol}: {share:.0%} of the voxels of loss on the atrophy")
    print(f"The peaks lie {outside_mm.round(1)} mm outside it")
    assert share > 0.9
    assert sorted(np.sign(peaks[:, 0])) == [-1, 1]
    return outside_mm


@pytest.fixture(scope="module")
def larger_study(tmp_path_factory):
    """The demo's nine people a group place a cluster, but not its peak."""
    folder = tmp_path_factory.mktemp("larger")
    options = ["--people=48", "--images=baseline", "--effect=1.5"]
    subprocess.run([ALZFLOW, "simulate", folder / "download", *options], check=True)
    (folder / "config.yaml").write_text(demo_config().read_text() + "tasks: [[AD, CN]]\n")
    subprocess.run([ALZFLOW, "run", folder, "xiao2017"], check=True)
    return folder


@pytest.mark.parametrize("protocol", ["published", "nested"])
def test_the_demos_clusters_lie_on_the_planted_atrophy(study, protocol):
    assert (clusters_on_the_atrophy(study, protocol) < SMOOTHING_MM / 2).all()


@pytest.mark.parametrize("protocol", ["published", "nested"])
def test_with_more_people_their_peaks_lie_inside_it(larger_study, protocol):
    assert (clusters_on_the_atrophy(larger_study, protocol) < 0).all()
