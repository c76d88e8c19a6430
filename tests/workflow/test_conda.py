"""Real conda envs: their pins, a study run in them, and PyRadiomics.

The envs are built in the user's own cache, as by any run, so only the first time takes minutes.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from alzflow.features.medial_temporal import REGIONS, template_to_scan
from alzflow.features.texture import texture_features
from alzflow.files import read_json, write_json
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.volume import Volume
from alzflow.layout import PACKAGE
from alzflow.settings.load import shipped
from alzflow.workflow import launcher
from alzflow.workflow.conda_envs import shared_cache
from env_files import ENVS, libraries, pins, sources_by_env
from harness import (
    ALZFLOW,
    USUAL,
    assert_same_results,
    call,
    environment,
    jobs_run,
    read_rows,
    rules_of,
    snapshot,
)
from packaging.utils import canonicalize_name

CONDA = ("--sdm", "conda")
KEEP_SCANS = ("--rerun-triggers", "mtime", "params", "input", "code")
BUILD = """
from alzflow.workflow.conda_envs import use_conda
use_conda(workflow.deployment_settings)
rule:
    output: "{env}.txt"
    conda: config["folder"] + "/{env}.yaml"
    shell: 'printf %s "$CONDA_PREFIX" > {output}'
"""
IMPORT = """
import importlib, runpy, sys
runpy.run_path(sys.argv[1])["_load_package"]()
for name in sys.argv[2:]:
    importlib.import_module(name)
"""


@pytest.fixture(scope="module")
def prefixes(tmp_path_factory):
    if not shutil.which("conda"):
        pytest.skip("needs conda on PATH")
    folder = tmp_path_factory.mktemp("envs")
    (folder / "Snakefile").write_text(BUILD)
    options = ["--cores=1", *CONDA, "--config", f"folder={ENVS['tables'].parent}"]
    command = [sys.executable, "-m", "snakemake", *(f"{env}.txt" for env in ENVS), *options]
    # Compiling every module of every package would double the time.
    call(*command, cwd=folder, env=environment(PIP_COMPILE=0))
    return {env: Path((folder / f"{env}.txt").read_text()) for env in ENVS}


@pytest.fixture
def step(prefixes, tmp_path):
    """Runs a step in PyRadiomics' env, and gives its features."""

    def run(name, **arguments):
        arguments["output"] = tmp_path / "features.json"
        passed = json.dumps(arguments, default=lambda path: {launcher.PATH_KEY: str(path)})
        python = prefixes["radiomics"] / "bin/python"
        call(python, "-I", launcher.__file__, name, 1, "log", input=passed, cwd=tmp_path)
        return read_json(arguments["output"])

    return run


def save(path, voxels):
    nib.Nifti1Image(voxels.astype(np.uint8), np.eye(4)).to_filename(path)
    return path


@pytest.mark.parametrize("env", ENVS)
def test_an_env_holds_its_pins_and_no_more_and_is_complete_on_its_own(prefixes, env):
    prefix, (conda, pip) = prefixes[env], pins(env)
    assert prefix.parent == shared_cache()
    records = map(read_json, prefix.glob("conda-meta/*.json"))
    assert {f"{record['name']}={record['version']}" for record in records} == set(conda)
    python = (prefix / "bin/python", "-I")
    listed = json.loads(call(*python, "-m", "pip", "list", "--format=json"))
    installed = {f"{canonicalize_name(one['name'])}=={one['version']}" for one in listed}
    assert installed - {pin.replace("=", "==") for pin in conda} <= set(pip) <= installed
    call(*python, "-m", "pip", "check")

    sources = sources_by_env()[env]
    parts = (source.relative_to(PACKAGE.parent).with_suffix("").parts for source in sources)
    modules = sorted(".".join(each).removesuffix(".__init__") for each in parts)
    call(*python, "-c", IMPORT, launcher.__file__, *modules, *sorted(libraries(sources)))


def test_a_study_gives_the_same_results_in_conda(prefixes, finished, project):
    for made in ("results", ".snakemake"):
        shutil.rmtree(project.study / made)
    output = project.run(*USUAL, "--printshellcmds", *CONDA)
    assert "Creating conda environment" not in output
    assert prefixes["imaging"].name in output
    assert prefixes["radiomics"].name not in output
    python = dict(pin.split("=") for pin in pins("imaging")[0])["python"]
    records = list(map(read_json, (project.study / launcher.JOB_RECORDS).rglob("*.json")))
    assert {record["versions"]["python"] for record in records} == {python}

    assert_same_results(project.results, finished.project.results)

    before = snapshot(project.results)
    for run in (project.run, project.snakemake):
        assert "was run with `--sdm conda`" in run(*USUAL, succeeds=False)
    assert snapshot(project.results) == before


def test_pyradiomics_serves_a_paper_and_the_comparison_and_redoes_no_scan(prefixes, project):
    built_in = read_rows(project.results / "features/texture.tsv")
    method = {"estimator": "sklearn.naive_bayes.GaussianNB", "blocks": ["radiomics"]}
    project.configure(
        texture={"engine": "pyradiomics"},
        xiao2017={"blocks": ["radiomics"]},
        methods={"bayes": method},
        compare={"methods": ["bayes"]},
    )
    assert "--sdm conda" in call(ALZFLOW, "check", project.study)
    fit = next(project.results.glob("xiao2017/fits/*_nested.json")).relative_to(project.study)
    assert " ".join(KEEP_SCANS) in project.run("compare", *CONDA, succeeds=False)
    jobs = rules_of(jobs_run(project.run("compare", fit, *CONDA, *KEEP_SCANS)))
    assert (jobs["radiomics"], jobs["radiomics_texture"]) == (7, 7)
    assert not {"t1", "regional", "texture"} & set(jobs)
    assert "radiomics" in (project.study / fit).read_text("utf-8")
    compared = read_rows(project.results / "compare/metrics.tsv")
    assert "radiomics" in {row["features"] for row in compared if row["model"] == "bayes"}

    swapped = read_rows(project.results / "features/texture.tsv")
    for ours, theirs in zip(built_in, swapped, strict=True):
        assert list(theirs) == list(ours)
        values = [np.array(list(row.values())[2:], float) for row in (ours, theirs)]
        np.testing.assert_allclose(*values, rtol=1e-5)

    rows = read_rows(project.results / "features/radiomics.tsv")
    assert (len(rows), len(rows[0])) == (6, 2 + 6 * 107)
    # A region's size is that of the same label on the scan's own grid.
    (labels,) = project.results.glob("derivatives/sub-p1/*/anat/*_seg-neuromorph*_dseg.nii.gz")
    native = nib.load(labels)
    first = next(row for row in rows if row["participant"] == "p1")
    for region, label in REGIONS.items():
        volume = np.sum(native.get_fdata() == label) * np.prod(native.header.get_zooms())
        assert float(first[f"{region}_shape_VoxelVolume"]) == pytest.approx(volume, rel=0.2)
        assert 60 < float(first[f"{region}_firstorder_Median"]) < 140  # grey: white is at 160


def test_regions_are_carried_by_the_matrix_that_made_the_aligned_brain(finished):
    scan = ScanFiles(finished.project.results / "derivatives/sub-p1/ses-M000/anat/sub-p1_ses-M000")
    brain = Volume.load(scan.affine_t1)
    carried = Volume.load(scan.brain_mask).moved(np.linalg.inv(template_to_scan(scan)))
    inside = carried.resampled(brain, order=0).data > 0
    # A shift of 0.2 mm would move more voxels than this.
    assert np.sum(inside != (brain.data > 0)) < 0.002 * inside.sum()


@pytest.mark.parametrize("grey_levels", [2, 32, 256])
def test_pyradiomics_agrees_with_our_co_occurrence_statistics(step, tmp_path, grey_levels):
    random = np.random.default_rng(grey_levels)
    # Textured unequally along the axes, with holes, no dark level, and unused levels between.
    voxels = 70 + 3 * (random.integers(0, 4, (24, 30, 20)).cumsum(0).cumsum(1) // 9 % 60)
    voxels[random.random(voxels.shape) < 0.2] = 0
    voxels[:, :, 0], voxels[:, :, 1] = 0, 100  # a plane without brain, and a flat one
    voxels[:, 2] *= np.arange(24)[:, None] == 5  # a line, which has pairs in one direction only
    brain = save(tmp_path / "brain.nii.gz", voxels)
    settings = shipped("config")["texture"] | {"grey_levels": grey_levels, "distances": [1, 2, 5]}
    settings["planes"] = {"axial": [0, 1, 9], "coronal": [2, 12]}
    ours = texture_features(brain, settings)
    # Only the Gabor features may come from this file.
    given = {name: -1.0 if name.startswith("glcm_") else value for name, value in ours.items()}
    write_json(tmp_path / "given.json", given)
    theirs = step(
        "radiomics_texture", brain=brain, built_in=tmp_path / "given.json", texture=settings
    )
    assert sum(name.startswith("glcm_") for name in ours) == 11 * 3 * 4
    assert theirs == pytest.approx(ours, rel=1e-9, abs=1e-9)


def test_radiomics_of_a_known_ball_in_unequal_voxels(step, tmp_path):
    voxel_mm = [0.8, 1.0, 1.3]
    x, y, z = (
        (axis - 15.5) * side for axis, side in zip(np.indices((32,) * 3), voxel_mm, strict=True)
    )
    labels = 7 * (x**2 + y**2 + z**2 < 10**2)
    labels[0, 0, :3], labels[-1, :8, :8] = 8, 9
    voxels = np.random.default_rng(0).integers(60, 140, labels.shape)
    regions = {"ball": 7, "speck": 8, "sheet": 9, "absent": 10}
    write_json(tmp_path / "regions.json", {"regions": regions, "voxel_mm": voxel_mm})
    features = step(
        "radiomics",
        brain=save(tmp_path / "brain.nii.gz", voxels),
        labels=save(tmp_path / "labels.nii.gz", labels),
        description=tmp_path / "regions.json",
    )
    families = {"firstorder", "shape", "glcm", "gldm", "glrlm", "glszm", "ngtdm"}
    assert {tuple(name.split("_")[:2]) for name in features} == {("ball", f) for f in families}
    assert features["ball_shape_MeshVolume"] == pytest.approx(4 / 3 * np.pi * 10**3, rel=0.02)
    assert features["ball_shape_Flatness"] > 0.97
    assert features["ball_firstorder_Mean"] == pytest.approx(voxels[labels == 7].mean())
    assert features["ball_firstorder_Entropy"] == pytest.approx(np.log2(80 / 4), abs=0.02)


@pytest.mark.parametrize(
    "asking",
    [
        {"radiomics": True},
        {"xiao2017": {"blocks": ["radiomics"]}},
        {"texture": {"engine": "pyradiomics"}},
    ],
)
def test_asking_for_pyradiomics_without_conda_stops_before_any_job(project, asking):
    project.configure(imaging={"seed": 2}, **asking)
    folders = os.environ["PATH"].split(os.pathsep)
    path = os.pathsep.join(folder for folder in folders if not Path(folder, "conda").exists())
    output = project.run(*USUAL, succeeds=False, env=environment(PATH=path))
    assert "Run with `--sdm conda`" in output
    assert "Install Miniforge" in output
    assert jobs_run(output) <= {"index"}
    checked = call(ALZFLOW, "check", project.study, succeeds=False, env=environment(PATH=path))
    assert "Install Miniforge" in checked
