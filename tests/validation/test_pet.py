"""The PET chain on real FDG contrast, on real heads, and from a download to gupta2019's columns."""

import subprocess
import sys
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from agreement import HIPPOCAMPI, dice, show
from altered_heads import OLDEST_IXI
from alzflow.evaluation.tasks import Task
from alzflow.files import read_json
from alzflow.imaging.atlas_catalogue import ANATOMY, BUILT_IN
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet.derivatives import Visit
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.imaging.pet.reference import BRAIN_STEM
from alzflow.imaging.volume import Volume, transform_points
from alzflow.papers.baseline import read_baseline
from alzflow.papers.gupta2019.entry import PAPER
from alzflow.papers.sample import load_sample
from alzflow.settings.load import load_settings
from alzflow.steps import pet, pet_regional, regional, t1
from alzflow.tsv import read_tsv
from head_draws import FIELDS, shaded
from in_process import measure
from pet_samples import SETTINGS, error_mm, painted, rigid, scanned
from scipy.spatial import KDTree

# Degrees and millimetres.
MOVES = [(0, 100), (5, 10), (10, 50), (20, 0), *[(20, 100)] * 6]
# One for each of the simulator's forms of PET.
PEOPLE = 7
DIMMED = 0.8
IXI_WHITE = (*BUILT_IN[ANATOMY].white, *range(81, 96))


def run_pet(scan, anat, resources, folder):
    files, path = PetFiles(folder / "sub-1"), folder / "pet.nii"
    scan.save(path)
    pet.run([path], ["unstated"], anat.prefix, resources / "template", SETTINGS, files.prefix)
    return files


def points_of(path, *labels):
    volume = Volume.load(path)
    return volume.like(np.isin(volume.data, labels or 1)).points()


def dim_the_left(path):
    image = nib.as_closest_canonical(nib.load(path))
    data = image.get_fdata()
    middle = np.nonzero(data > 0.4 * data.max())[0].mean()
    data[: round(middle)] *= DIMMED
    nib.Nifti1Image(data, image.affine).to_filename(path)


@pytest.fixture(scope="module")
def study(shared_data, tmp_path_factory):
    """The results of a simulated download, and the person whose left hemisphere was dimmed."""
    folder = tmp_path_factory.mktemp("study")
    alzflow = Path(sys.executable).with_name("alzflow")
    options = ["--people", str(PEOPLE), "--images", "baseline"]
    subprocess.run([alzflow, "simulate", folder / "download", *options], check=True)
    dimmed = min((folder / "download").glob("**/Co-registered,_Averaged/*/*/*.nii"))
    dim_the_left(dimmed)
    (folder / "config.yaml").write_text(
        "cohort: {adni: download}\nimaging: {resolution_mm: 3}\natlases: [brainnetome]\n"
        f"atlas_dir: {shared_data / 'brainnetome'}\n"
    )
    subprocess.run([alzflow, "run", folder, "features"], check=True)
    return folder / "results", dimmed.parents[3].name


def test_the_moved_fdg_template_is_recovered(shared_data, study, tmp_path):
    """The template lies 2 to 3 mm off the MNI head, so the truth is the unmoved template's fit."""
    resources, anat = study[0] / "resources", ScanFiles(tmp_path / "mni")
    head = shared_data / "brainnetome" / "tpl-MNI152NLin6Asym_res-02_T1w.nii.gz"
    t1.run([head], resources / "template", load_settings([])["imaging"], anat.prefix)
    regional.run("brainnetome", anat.prefix, resources / "atlases")

    def measure(scan):
        files = run_pet(scan, anat, resources, tmp_path)
        assert read_json(files.status)["failures"] == []
        pet_regional.run("brainnetome", anat.prefix, files.prefix, resources / "atlases")
        return np.loadtxt(files.matrix), pd.Series(read_json(files.block("pet_brainnetome")))

    fdg = Volume.load(shared_data / "fdg-template" / "TEMPLATE_FDGPET_100.nii")
    still, expected = measure(fdg)
    brain, random, rows = points_of(anat.brain_mask), np.random.default_rng(0), []
    assert error_mm(still, np.eye(4), brain).mean() < 3
    assert expected.notna().sum() == 246
    assert 1.2 < expected.median() < 1.6  # cortex over pons, as FDG studies find it
    for degrees, mm in MOVES:
        move = rigid(random, degrees, mm)
        matrix, ratios = measure(scanned(fdg, move, random, noise=0.05, shape=(128, 128, 90)))
        errors = error_mm(matrix, move @ np.linalg.inv(still), brain)
        change = 100 * (ratios / expected - 1).abs()
        rows.append([degrees, mm, errors.max(), change.median(), change.max(skipna=False)])
    found = pd.DataFrame(rows, columns=["degrees", "mm", "worst mm", "median %", "worst %"])
    show("The FDG template, moved", found)
    assert (found["worst mm"] < 1).all()
    assert (found["worst %"] < 2).all()


def test_pet_painted_on_real_heads_is_registered_and_the_pons_is_brain_stem(
    ixi, shared_data, tmp_path
):
    people = pd.read_csv(shared_data / "ixi" / "cohort.csv").sort_values("age")["participant"]
    resources, random, rows = ixi.folder / "resources", np.random.default_rng(0), {}
    for person in people[3::4]:
        labels, head = (
            Volume.load(shared_data / "ixi" / kind / f"{person}.nii.gz")
            for kind in ("labels", "t1")
        )
        labels, anat = labels.like(labels.data.astype(int)), ixi.files(person)
        activity = painted(labels, head, IXI_WHITE, BUILT_IN[ANATOMY].fluid, random)
        move = rigid(random, 20, 100)
        files = run_pet(scanned(activity, move, random), anat, resources, tmp_path)
        visit = Visit(anat, resources / "template", "pons", 6)
        pons = visit.anatomy.on_stored_grid(visit.reference)
        rows[person] = read_json(files.status)["measures"] | {
            "error_mm": error_mm(np.loadtxt(files.matrix), move, points_of(anat.brain_mask)).mean(),
            "pons_ml": pons.total_ml,
            "in_stem": np.mean(labels.data[pons.data] == BRAIN_STEM),
        }
    found = pd.DataFrame(rows).T
    show("PET painted on IXI heads", found.describe().T[["min", "50%", "max"]])
    assert found["margin"].min() > 0
    assert found["error_mm"].max() < 1
    assert found["pons_ml"].between(2.5, 8).all()
    assert found["in_stem"].min() > 0.95


@pytest.mark.parametrize("kind", FIELDS)
def test_a_coils_field_in_the_t1_changes_no_uptake_ratio(
    ixi, resources, shared_data, tmp_path, kind
):
    paths = [shared_data / "ixi" / one / f"{OLDEST_IXI}.nii.gz" for one in ("labels", "t1")]
    labels, head = map(Volume.load, paths)
    labels, random = labels.like(labels.data.astype(int)), np.random.default_rng(0)
    activity = painted(labels, head, IXI_WHITE, BUILT_IN[ANATOMY].fluid, random)
    image, biased = scanned(activity, rigid(random, 20, 100), random), ScanFiles(tmp_path / "t1")
    assert not measure(shaded(nib.load(paths[1]), labels.data > 0, kind), resources, biased.prefix)[
        "failures"
    ]
    ratios = []
    for anat in (ixi.files(OLDEST_IXI), biased):
        files = run_pet(image, anat, resources, tmp_path)
        assert read_json(files.status)["failures"] == []
        pet_regional.run(ANATOMY, anat.prefix, files.prefix, resources / "atlases")
        ratios.append(pd.Series(read_json(files.block(f"pet_{ANATOMY}"))))
    change = (ratios[1] / ratios[0] - 1).abs()
    show(
        f"PET on a T1 under a 6-fold {kind} field",
        f"median {change.median():.2%}, worst {change.max():.2%}",
    )
    assert change.median() < 0.01
    assert change.max() < 0.05


def test_every_form_of_simulated_pet_passes_and_has_its_level(study):
    statuses = [read_json(path) for path in study[0].glob("derivatives/*/*/pet/*_status.json")]
    assert [status["failures"] for status in statuses] == [[]] * PEOPLE
    forms = {(status["level"], status["frames"]) for status in statuses}
    assert forms == {("original", 6), ("averaged", 1), ("uniform 8 mm", 1)}


def test_gupta2019_has_497_named_columns(study, shared_data):
    results, _ = study
    blocks = PAPER.wanted_blocks(load_settings([])["gupta2019"], [])
    files = {block: results / "features" / f"{block}.tsv" for block in blocks}
    sample = load_sample(Task(("AD", "CN")), results / "cohort" / "visits.tsv", files)
    columns = sample.columns(sample.blocks)
    assert len(set(columns)) == sample.matrix(columns).shape[1] == 497
    lookup = (shared_data / "brainnetome" / "BN_Atlas_246_LUT.txt").read_text().splitlines()
    names = [line.split()[1] for line in lookup[1:247]]
    for block in ("gm_brainnetome", "pet_brainnetome"):
        table = read_baseline(files[block])
        assert list(table) == names
        assert (table > 0).all(axis=None)


def test_a_dimmed_left_hemisphere_shows_in_the_left_columns(study):
    results, person = study
    table = read_baseline(results / "features" / "pet_brainnetome.tsv")
    sides = pd.DataFrame(table.to_numpy()[:, ::2] / table.to_numpy()[:, 1::2], table.index)
    assert table.columns[::2].str.endswith("_L").all()
    change = sides.loc[person] / sides.drop(person).mean()
    assert change.median() == pytest.approx(DIMMED, abs=0.03)
    assert np.mean(change < 1) > 0.95


def test_brainnetomes_sides_and_hippocampi_are_in_their_places(study, shared_data):
    results, _ = study
    regions = read_tsv(results / "resources" / "atlases" / "brainnetome.tsv").set_index("name")
    statuses = sorted(results.glob("derivatives/*/*/anat/*_status.json"))
    assert len(statuses) == PEOPLE
    published = shared_data / "brainnetome" / "BN_Atlas_246_2mm.nii.gz"
    for status in statuses:
        anat = ScanFiles(Path(str(status).removesuffix("_status.json")))
        labels = Volume.load(anat.dseg("brainnetome"))
        # The header's x runs to the right.
        x = labels.like(labels.data > 0).points()[0]
        numbers = labels.data[labels.data > 0]
        centres = pd.Series(x).groupby(numbers).mean()[regions["index"]].to_numpy()
        assert (centres[::2] < centres[1::2]).all()

        theirs = Volume.load(anat.dseg(ANATOMY)).data
        for side, label in zip("LR", HIPPOCAMPI[::-1], strict=True):
            parts = regions["index"][[f"rHipp_{side}", f"cHipp_{side}"]]
            ours = labels.like(np.isin(labels.data, parts))
            # Atrophy moves a hippocampus's centre, but leaves what remains in its place.
            aligned = transform_points(np.loadtxt(anat.affine), ours.points())
            distances, _ = KDTree(points_of(published, *parts).T).query(aligned.T)
            assert np.mean(distances < 3) > 0.9
            assert dice(ours.data, theirs == label) > 0.6
