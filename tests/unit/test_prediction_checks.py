"""What `predict` refuses, whom it takes for a training person, and its intervals."""

import numpy as np
import pandas as pd
import pytest
from adni_samples import read
from alzflow.cohort.build import build_index
from alzflow.cohort.index import UNDIAGNOSED, Index, Visit
from alzflow.errors import InputError
from alzflow.files import write_json
from alzflow.prediction import validation
from alzflow.prediction.card import Card
from alzflow.prediction.checks import require_fit, with_indicators
from alzflow.prediction.marks import REASONS, in_training, training_marks
from alzflow.prediction.origins import differences, origins_of, other_release
from alzflow.prediction.prevalence import prevalence
from alzflow.prediction.study_data import StudyData
from alzflow.prediction.training import _calibration
from alzflow.settings.load import load_settings
from alzflow.tsv import write_tsv
from alzflow.version import VERSION
from alzflow.workflow.plan import Plan
from cohort_samples import index_with_scans
from hypothesis import given, settings
from hypothesis import strategies as st

SCANNED = index_with_scans({"p": "AD"})
OF_SCANS = ["gm_aal", "intensity", "pet_aal", "texture", "vbm"]
DEFAULTS = load_settings([])


def card(**fields):
    return Card("xiao2017", ["AD", "CN"], {"AD": 1, "CN": 1}, **fields)


@pytest.mark.parametrize(
    ("key", "value", "blocks"),
    [
        ("imaging.resolution_mm", 3, OF_SCANS),
        ("imaging.engine", "syn", OF_SCANS),
        ("imaging.seed", 5, []),
        ("texture.grey_levels", 16, ["texture"]),
        ("texture.engine", "pyradiomics", ["texture"]),
        ("xiao2017.vbm.smoothing_mm", 4, ["vbm"]),
        ("pet.reference", "cerebellum", ["pet_aal"]),
        ("pet.scanner_fwhm_mm", 4, []),
        ("longitudinal.voxel_mm", 2, ["intensity"]),
        ("huang2017.landmark_month", 6, ["intensity"]),
    ],
)
def test_a_setting_matters_to_the_blocks_that_it_shapes(key, value, blocks):
    for part in reversed(key.split(".")):
        value = {part: value}
    changed = load_settings([], value)
    for block in OF_SCANS:
        both = (origins_of([block], own, SCANNED, {}) for own in (DEFAULTS, changed))
        assert [f"`{key}`" in line for line in differences(*both)] == [True] * (block in blocks)


def test_a_custom_atlas_is_known_by_its_files():
    then, now = (origins_of(["gm_own"], DEFAULTS, SCANNED, {"own": files}) for files in "ab")
    assert "custom_atlases.own" in next(differences(then, now))


def test_adni_s_assay_and_freesurfer_version_are_compared(tmp_path):
    tables = {
        "UPENNBIOMK9": "RID,VISCODE2,ABETA,TAU,PTAU\n2,bl,900,200,20\n",
        "UPENNBIOMK_MASTER": "RID,VISCODE,BATCH,ABETA,TAU,PTAU\n2,bl,MEDIAN,191,50,20\n",
        "UCSFFSX51": "RID,VISCODE2,OVERALLQC,ST24TA\n2,bl,Pass,2.75\n",
        "UCSFFSX7": "RID,VISCODE2,OVERALLQC,ST24TA\n2,bl,Pass,2.5\n",
    }
    found = []
    for assay, version in (("Elecsys", "5.1"), ("AlzBio3", "7")):
        index = read(tmp_path, {"csf_source": assay, "freesurfer_version": version}, **tables)
        index.save(tmp_path / "index.json")
        stored = Index.load(tmp_path / "index.json")
        found.append(origins_of(["csf", "thickness"], DEFAULTS, stored, {}))
    csf, thickness = differences(*found)
    assert "Elecsys for the model, and from AlzBio3" in csf
    assert "FreeSurfer 5.1, Desikan regions for the model, and from FreeSurfer 7" in thickness


def test_the_version_of_one_s_own_freesurfer_is_compared_once_it_has_run(tmp_path):
    early = origins_of(["volume"], DEFAULTS, SCANNED, {})
    trained = {"volume": {"source": "FreeSurfer 6.0"}}
    assert not list(differences(trained, early))
    write_json(tmp_path / "not run.json", {"format": 1})
    write_json(tmp_path / "run.json", {"format": 1, "version": "FreeSurfer 7.4"})
    data = StudyData(tmp_path, {}, early, sorted(tmp_path.iterdir()))
    assert "from FreeSurfer 7.4 in the new" in next(differences(trained, data.known_origins()))


def test_two_tools_intracranial_volumes_are_not_mixed():
    tabled = Index([Visit("p", 0, "AD", icv=1500)], SCANNED.scans)
    both = (origins_of([], DEFAULTS, index, {}) for index in (SCANNED, tabled))
    assert "{columns: {icv: null}}" in next(differences(*both))


@pytest.mark.parametrize(
    ("release", "shifted"), [("0.2.0", True), ("0.4.0", True), (VERSION, False), ("99.0rc1", True)]
)
def test_the_release_matters_only_to_what_both_studies_measure_on_scans(release, shifted):
    of_scans = {"source": "alzflow's processing of scans"}  # as saved models have it
    new = origins_of([*OF_SCANS, "snp", "volume"], DEFAULTS, SCANNED, {})
    for block in [*OF_SCANS, "visits"]:
        model = card(alzflow=release, origins={block: of_scans})
        assert bool(other_release(model, new)) == shifted
        assert not other_release(model, {})
    others = {block: new[block] for block in ("snp", "volume")}
    assert not other_release(card(alzflow=release, origins=others), new)


def test_a_snp_that_counts_its_other_allele_is_refused():
    model = card(used={"snp": ["rs1"]}, allele_frequencies={"rs1": 0.15})
    counts = np.random.default_rng(0).binomial(2, 0.2, 30)
    require_fit([model], {}, {"snp": {"rs1": counts.tolist()}}, [])
    require_fit([model], {}, {"snp": {"rs1": [2]}}, [])
    with pytest.raises(InputError, match="count the other allele"):
        require_fit([model], {}, {"snp": {"rs1": (2 - counts).tolist()}}, [])


def test_a_category_that_nobody_has_is_zero_unless_it_may_be_the_unnamed_one():
    assert with_indicators({"Sex=F": [1, None]}, ["Sex=M"])["Sex=M"] == [0, None]
    assert "Smokes=ex" not in with_indicators({"Smokes=yes": [1, 0]}, ["Smokes=ex"])


def study_data(folder, names, values=None, **more):
    people = pd.DataFrame({"participant": names, "month": 0})
    write_tsv(people.assign(diagnosis="AD"), folder / "visits.tsv")
    blocks = {}
    if values is not None:
        blocks = {"volume": folder / "volume.tsv"}
        write_tsv(people.join(pd.DataFrame(values).add_prefix("v")), blocks["volume"])
    return StudyData(folder / "visits.tsv", blocks, {}, **more)


@pytest.mark.parametrize("unrelated", [False, True])
def test_who_counts_as_a_training_person(tmp_path, unrelated):
    first = study_data(tmp_path / "a", ["002_S_0295", "P-7", "x"], scans={"x": ["print"]})
    names = ["sub-ADNI002S0295", "295", "p7", "renamed", "002_S_0296"]
    second = study_data(tmp_path / "b", names, scans={"renamed": ["other", "print"]})
    expected = {"sub-ADNI002S0295": REASONS["adni"], "renamed": REASONS["scan"]}
    expected |= {} if unrelated else dict.fromkeys(["295", "p7"], REASONS["identifier"])
    assert in_training(second, card(), training_marks(first, card()), unrelated) == expected


@pytest.mark.parametrize(("width", "recognised"), [(12, ["b"]), (3, [])])
def test_a_renamed_row_is_recognised_if_it_cannot_be_chance(tmp_path, width, recognised):
    values = np.random.default_rng(0).normal(size=(3, width))
    model = card(used={"volume": ["v0"]}, columns=[["volume", f"v{n}"] for n in range(width)])
    marks = training_marks(study_data(tmp_path / "1", ["x", "y"], values[:2]), model)
    second = study_data(tmp_path / "2", ["b", "c"], values[1:])
    assert list(in_training(second, model, marks, True)) == recognised


def test_the_marks_of_saved_models_stay_valid(tmp_path):
    model = card(used={"volume": ["v0"]}, columns=[["volume", f"v{n}"] for n in range(8)])
    data = study_data(tmp_path, ["002_S_0295"], [range(8)], scans={"002_S_0295": ["print"]})
    known = ["15d4f230648c083c", "29fe16bec1b73562", "6b2e122e859cd686", "cb6be2af5fb3bf94"]
    assert [f"{mark:016x}" for mark in training_marks(data, model).tolist()] == known


def test_rows_without_a_diagnosis_stay_only_if_asked_and_make_no_task(tmp_path):
    (tmp_path / "s.csv").write_text("participant,diagnosis\na,ill\nb,well\nc,\n")
    assert len(build_index({"sheet": "s.csv"}, tmp_path).visits) == 2
    index = build_index({"sheet": "s.csv", "undiagnosed": True}, tmp_path)
    assert index.visits[2] == Visit("c", 0, UNDIAGNOSED)
    assert [task.classes for task in Plan(DEFAULTS, index).tasks("xiao2017")] == [("ill", "well")]


@settings(derandomize=True)
@given(
    st.dictionaries(st.sampled_from("abcd"), st.floats(0.01, 0.3)),
    st.lists(st.integers(1, 99), min_size=3, max_size=3),
)
def test_prevalences_add_up_and_keep_the_ratios(stated, sizes):
    counts = dict(zip("abc", sizes, strict=True))
    shares = prevalence(stated, counts)
    assert sum(shares.values()) == pytest.approx(1)
    named = counts.keys() & stated
    for given_, names in ((stated, named), (counts, counts.keys() - named)):
        ratios = [shares[name] / given_[name] for name in names]
        assert ratios == pytest.approx(ratios[:1] * len(ratios))
    assert len(named) == 3 or all(shares[name] == stated[name] for name in named)


def test_scores_that_point_the_wrong_way_are_not_reversed():
    held_out = pd.DataFrame({"truth": ["AD", "CN"] * 3, "score": [0, 1, 0, 2, 1, 0]})
    assert not _calibration(held_out, ["AD", "CN"])[0].any()
    assert _calibration(held_out, ["CN", "AD"])[0].any()


def test_a_perfect_validation_of_few_people_leaves_doubt():
    truth = ["AD", "CN"] * 5
    rows = {"participant": range(10), "truth": truth, "predicted": truth, "score": [1, -1] * 5}
    table = validation.external_metrics(pd.DataFrame(rows), ["AD", "CN"])
    assert (table["value"] == 1).all()
    assert (table["ci_low"] < 0.75).all()
