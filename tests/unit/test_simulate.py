"""The simulator on its own: its command, its effect sizes and its images."""

import subprocess
import zipfile

import nibabel as nib
import numpy as np
import pydicom
import pytest
from alzflow.cli.main import main
from alzflow.files import read_json
from alzflow.simulate import heads
from alzflow.simulate.archive import folder_of, write_images
from alzflow.simulate.genotypes import draw_snps
from alzflow.simulate.measures import apoe, measure
from alzflow.simulate.options import Options
from alzflow.simulate.people import enrol
from alzflow.simulate.pictures import Session
from alzflow.simulate.regions import thicknesses
from alzflow.simulate.series import plan_series
from dcm2niix import bin as dcm2niix
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

SMALL = ["--people", "3", "--voxel-mm", "5", "--images", "baseline"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_seed_gives_the_same_bytes_and_another_does_not(tmp_path, capsys):
    for name, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        assert main(["simulate", str(tmp_path / name), *SMALL, "--seed", seed]) == 0
    assert "simulated" in capsys.readouterr().out
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    first, other = (read_json(tmp_path / name / "truth.json")["people"] for name in "ac")
    assert first[0]["birth_date"] != other[0]["birth_date"]
    with zipfile.ZipFile(tmp_path / "a" / "Simulated collection.zip") as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"ADNI"}


@pytest.mark.parametrize("command", ["simulate", "demo"])
@pytest.mark.parametrize("target", [".", "config.yaml"])
def test_nothing_is_written_over_or_beside_a_users_files(tmp_path, capsys, command, target):
    (tmp_path / "config.yaml").write_text("mine")
    assert main([command, str(tmp_path / target)]) == 1
    assert "Name a new" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_demo_hands_snakemakes_options_on(tmp_path, monkeypatch):
    for made in (".snakemake/alzflow/demo", "download"):
        (tmp_path / made).mkdir(parents=True)
    given = []
    monkeypatch.setattr("alzflow.cli.demo.run", lambda study, words: given.extend(words))
    main(["demo", str(tmp_path), "--sdm", "conda", "--cores", "2"])
    assert given == ["all", "audit", "--cores=2", "--sdm=conda"]


@pytest.mark.parametrize(
    "option", ["--people=0", "--people=99999", "--voxel-mm=0.1", "--effect=nan", "--seed=-1"]
)
def test_an_option_out_of_range_is_named(tmp_path, capsys, option):
    assert main(["simulate", str(tmp_path / "new"), option]) == 1
    assert option.split("=")[0] in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_a_failure_leaves_no_half_download(tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("alzflow.simulate.download.write_images", disk_full)
    assert main(["simulate", str(tmp_path), *SMALL]) == 1
    assert not list(tmp_path.iterdir())


@settings(derandomize=True, deadline=None, max_examples=15, database=None)
@given(st.integers(1, 60), st.integers(0, 2**32 - 1), st.floats(0, 3), st.booleans())
def test_any_cohort_has_unique_ids_and_visits_in_order(size, seed, effect, old):
    people = enrol(Options(size, "old" if old else "current", effect=effect, seed=seed))
    assert len({person.rid for person in people}) == size
    planned = [s for p in people for record in measure(p, old) for s in plan_series(record)]
    assert len({series.image_id for series in planned}) == len(planned)
    for person in people:
        days = [person.screened, *(visit.day for visit in person.visits)]
        assert person.baseline.month == 0
        assert days == sorted(set(days))


def aucs(effect):
    """How well each measure alone tells dementia from health at baseline."""
    people = [p for p in enrol(Options(1200, effect=effect)) if p.group in ("AD", "CN")]
    records = [measure(person, old=False)[0] for person in people]
    snps = {snp.name: np.nan_to_num(np.array(snp.counts, float)) for snp in draw_snps(people, 0)}
    values = {
        name: [record.measures.values[name] for record in records]
        for name in ("atrophy", "hypometabolism", "adas13", "systolic")
    } | {
        "age": [person.baseline.age for person in people],
        "abeta42": [-record.measures.elecsys.get("abeta42", 1000) for record in records],
        "entorhinal": [-thicknesses(record)[8].value for record in records],
        "e4": [apoe(person).count(4) for person in people],
        "risk SNP": snps["rs11136000"],
        "other SNP": snps["rs744373"],
    }
    ill = [person.group == "AD" for person in people]
    return {name: roc_auc_score(ill, scores) for name, scores in values.items()}


def test_effects_are_in_their_places_and_the_groups_overlap():
    found = aucs(effect=1)
    for name in ("age", "systolic", "other SNP"):
        assert found.pop(name) == pytest.approx(0.5, abs=0.07)
    assert all(0.6 < auc < 0.995 for auc in found.values()), found


def test_with_no_effect_nothing_tells_the_groups_apart():
    found = aucs(effect=0)
    assert found == pytest.approx(dict.fromkeys(found, 0.5), abs=0.07)


def test_pet_loses_uptake_in_the_planted_places_alone():
    head = heads.Head.draw(np.random.default_rng(0))
    healthy, ill = (
        heads.fdg_uptake(head, np.random.default_rng(1), 0, loss, 4, 5).data.ravel()
        for loss in (0, 0.2)
    )
    grid, in_template = head.posed(np.random.default_rng(1), 4, 5)
    points = in_template(grid.points())

    def kept(place_mm):
        near = np.linalg.norm(points.T - place_mm, axis=1) < 8
        return ill[near].sum() / healthy[near].sum()

    precuneus, angular, frontal, cerebellum = (
        (0, -54, 32),
        (-47, -62, 36),
        (35, 45, 20),
        (25, -65, -40),
    )
    assert [kept(precuneus), kept(angular)] == pytest.approx([0.8, 0.8], abs=0.01)
    assert [kept(frontal), kept(cerebellum)] == pytest.approx([1, 1], abs=0.001)


@pytest.mark.parametrize("content", ["t1", "fdg"])
def test_dcm2niix_gives_back_the_voxels_in_their_places(tmp_path, content):
    options = Options(people=1, voxel_mm=5)
    record = measure(enrol(options)[0], options.old)[0]
    series = next(one for one in plan_series(record) if one.content == content)
    write_images(tmp_path, [series], options, workers=1)
    folder = tmp_path / folder_of(series, options)
    subprocess.run([dcm2niix, "-f", "out", "-o", tmp_path, folder], check=True)

    converted = nib.as_closest_canonical(nib.load(tmp_path / "out.nii"))
    frames = Session(record, options.voxel_mm).frames(series)
    assert len(frames) == (6 if content == "fdg" else 1)
    expected = np.stack([frame.data for frame in frames], axis=-1).squeeze()
    np.testing.assert_allclose(converted.affine, frames[0].affine, atol=0.01)
    np.testing.assert_allclose(converted.get_fdata(), expected, atol=expected.max() / 10_000)
    header = pydicom.dcmread(next(folder.glob("ADNI*.dcm")))
    assert (header.PatientName, header.InstitutionName) == ("SIMNAME04002", "SIMULATED")
