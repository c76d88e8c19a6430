from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from alzflow.cohort.index import Visit
from alzflow.evaluation.engine import Column, fit_fold
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.papers.baseline import read_baseline
from alzflow.papers.classes import LeftOut, Person
from alzflow.papers.exhibits import Results
from alzflow.papers.fitting import fit, make_plan, score_headline
from alzflow.papers.plan import Request, Unsupported
from alzflow.papers.sanchez2021.feature_sets import FeatureSets
from alzflow.papers.sanchez2021.outputs import describe
from alzflow.papers.sanchez2021.people import place, wanted_blocks
from alzflow.papers.stored import Fit
from alzflow.papers.summary import summarise
from clinical_cohort import (
    FEW_SEARCHES,
    OWN_TASK,
    PAPER_GROUPS,
    paper_file,
    paper_settings,
    sample_of,
    write_cohort,
)

SETTINGS = paper_settings(**FEW_SEARCHES)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    visits, blocks = write_cohort(tmp_path_factory.mktemp("cohort"), PAPER_GROUPS, 1.5)
    clinical = pd.read_csv(blocks["clinical"], sep="\t")
    clinical.loc[::4, "lab0"] = clinical.loc[::30, "lab1"] = np.nan
    clinical.to_csv(blocks["clinical"], sep="\t", index=False, na_rep="n/a")
    return visits, blocks


def run(folder, files, classes=OWN_TASK.classes, folds=3):
    paths = [folder / f"{protocol}.json" for protocol in PROTOCOLS]
    for protocol, path in zip(PROTOCOLS, paths, strict=True):
        fit("sanchez2021", classes, protocol, SETTINGS, {"folds": folds}, 0, *files, path)
    summarise(paths, folder)
    metrics = pd.read_csv(folder / "metrics.tsv", sep="\t")
    fits, people = [Fit.load(path) for path in paths], read_baseline(files[0])
    return Results(fits, metrics, paper_file("printed.yaml"), people, folder)


@pytest.fixture(scope="module")
def results(files, tmp_path_factory):
    return run(tmp_path_factory.mktemp("results"), files)


def exhibits(results):
    found = describe(results).exhibits
    return {f"{type(each).__name__} {each.number}": each for each in found}


def columns(**blocks):
    return [Column(block, name) for block, names in blocks.items() for name in names.split()]


def test_d2_keeps_cdr_and_d3_has_no_test_or_medication_in_any_block():
    sets = FeatureSets(
        columns(
            cognitive="MMSE CDRSB CDGLOBAL TRABSCOR",
            clinical="age mmse_bl ADAS13 on_donepezil CDR Cadasil",
            medication="statin",
        )
    )
    names = {name: " ".join(c.feature for c in found) for name, found in sets.columns.items()}
    assert names["D2"] == "CDRSB CDGLOBAL age on_donepezil CDR Cadasil statin"
    assert names["D3"] == "age Cadasil"
    assert len(sets.columns["D1"]) == 11
    assert "ADAS13, CDR, mmse_bl, on_donepezil." in next(sets.notes())


@pytest.mark.parametrize(
    ("blocks", "titles"),
    [
        ({"csf": "tau"}, {"D3": "D1 = D2 = D3"}),
        ({"csf": "tau", "cognitive": "MMSE"}, {"D1": "D1", "D3": "D2 = D3"}),
        ({"csf": "tau", "cognitive": "CDRSB"}, {"D2": "D1 = D2", "D3": "D3"}),
        ({"cognitive": "MMSE"}, {"D1": "D1"}),
    ],
)
def test_equal_sets_run_once_and_the_strictest_is_the_headline(blocks, titles):
    sets = FeatureSets(columns(**blocks))
    assert {name: sets.title(name) for name in sets.columns} == titles
    assert sets.headline == max(titles)
    assert ("circular" in " ".join(sets.notes())) == ("D3" not in titles)


def test_default_blocks_are_those_from_neither_images_nor_chips():
    available = ["csf", "plasma", "snp", "thickness", "gm_aal", "pet_aal", "vbm", "intensity"]
    assert wanted_blocks(SETTINGS, available) == ["apoe", "clinical", "cognitive", "csf", "plasma"]
    assert wanted_blocks({"blocks": ["snp"]}, available) == ["snp"]


@pytest.mark.parametrize(
    ("visit", "lacking", "changes", "stays"),
    [
        ({"age": 53}, [], {}, True),
        ({"age": 95.9}, [], {}, True),
        ({"age": 52.9}, [], {}, False),
        ({"age": 96}, [], {}, False),
        ({"age": 96}, [], {"ages": None}, True),
        ({"age": 0.98}, [], {}, True),
        ({"phase": "ADNI1"}, ["csf"], {}, False),
        ({"phase": "ADNI1"}, ["csf"], {"need_csf": False}, True),
        ({"phase": "ADNI1"}, ["apoe"], {}, True),
        ({}, ["csf"], {}, True),
    ],
)
def test_who_takes_part(visit, lacking, changes, stays):
    person = Person([Visit("p", 0, "MCI", **visit)], frozenset(["clinical"]), frozenset(lacking))
    placement = place(person, OWN_TASK, SETTINGS | changes, "nested")
    assert placement == "MCI+CN" if stays else isinstance(placement, LeftOut)


def disturbed(sample, rows, what):
    if what == "labels":
        labels = sample.labels.copy()
        labels[rows] = np.where(labels[rows] == "AD", "MCI+CN", "AD")
        return replace(sample, labels=labels)
    tables = {name: table.copy() for name, table in sample.tables.items()}
    for table in tables.values():
        table.iloc[rows] = np.nan if what == "gaps" else 3 * table.iloc[rows] + 1
    tables["clinical"]["lab2"] = sample.tables["clinical"]["lab2"]
    return replace(sample, tables=tables)


@pytest.mark.parametrize("what", ["features", "gaps", "labels"])
def test_held_out_people_move_no_nested_fit_and_training_people_move_all(files, what):
    sample = sample_of(files)
    request = Request(sample, "nested", SETTINGS, 4, 1, 0)
    fold = request.outer_folds()[0]

    def decisions(sample):
        (trial,) = make_plan("sanchez2021", replace(request, sample=sample)).experiments
        probes = (np.full((1, model.inputs.shape[1]), 0.5) for model in trial.models)
        fits = (fit_fold(model, sample.labels, fold) for model in trial.models)
        return np.hstack([f.decision_function(p) for f, p in zip(fits, probes, strict=True)])

    before = decisions(sample)
    assert len(before) == 3
    assert (decisions(disturbed(sample, fold.test[:12], what)) == before).all()
    assert (decisions(disturbed(sample, fold.train[:12], what)) != before).all()


def test_published_folds_split_the_83_and_are_scaled_with_the_blind_20(files):
    sample = sample_of(files)
    request = Request(sample, "published", SETTINGS, 4, 1, 0)
    in_folds, on_blind = make_plan("sanchez2021", request).experiments
    (blind,) = on_blind.folds
    assert (len(blind.train), len(blind.test), len(in_folds.folds)) == (83, 20, 5)
    assert all({*fold.train, *fold.test} == {*blind.train} for fold in in_folds.folds)
    for model in in_folds.models:
        np.testing.assert_allclose(model.inputs.mean(axis=0), 0, atol=1e-9)
        assert model.estimator.class_weight is None


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_quick_run_gives_the_full_runs_headline(files, results, protocol):
    quick = score_headline("sanchez2021", sample_of(files), protocol, SETTINGS, folds=3)
    rows = results.metrics.query("headline and protocol == @protocol").set_index("metric")
    assert set(rows["features"]) == {"D3"}
    assert quick["auc"] == pytest.approx(rows.loc["auc", "value"], abs=1e-4)
    assert quick["auc"] > 0.85


def test_tables_hold_the_printed_figures_beside_d1_and_d2_only(results):
    found = exhibits(results)
    assert [name for name in found if "S" not in name] == [
        *(f"Table {n}" for n in (4, 5, 6)),
        *(f"Chart {n}" for n in (3, 4, 5, 6)),
    ]
    models = {(row[1], row[2]): row[3:] for row in found["Table 4"].rows}
    assert models["D2", "Printed"] == ["904", "2", "10", "CDGLOBAL, CDRSB"]
    assert ("D3", "Printed") not in models
    assert models["D3", "Nested"][-1].startswith("tau (3)")
    assert "MMSE" in models["D1", "Nested"][-1]
    assert "MMSE" not in models["D2", "Nested"][-1]
    folds = {tuple(row[1:4]): row[4:] for row in found["Table 5"].rows}
    assert folds["D1", "Testing", "Balanced accuracy"][0] == "87.63 ± 10.24"
    printed, *ours = folds["D3", "Testing", "Sensitivity"]
    assert printed is None
    for cell, stored in zip(ours, reversed(results.fits), strict=True):
        value = results.estimate(stored, "D3", "GA-SVM", "sensitivity")[0]
        assert float(cell.split()[0]) == pytest.approx(value, abs=0.011)
    assert found["Table S3"].rows[0][1:] == ["lab0", "25.2", "yes", "3"]


def test_the_caveat_points_to_d1_only_where_d1_ran(results, files, tmp_path):
    assert describe(results).caveats["printed"].endswith("Table S1 has D1 too.")
    caveat = describe(run(tmp_path, (files[0], {"csf": files[1]["csf"]}))).caveats["printed"]
    assert "The headline here is D3" in caveat
    assert "Table S1" not in caveat


def test_the_papers_auc_is_the_mean_of_its_sensitivity_and_specificity():
    for models in paper_file("printed.yaml")["scores"][OWN_TASK.name].values():
        for auc, specificity, sensitivity, _ in models.values():
            assert auc == pytest.approx((specificity + sensitivity) / 2, abs=0.011)


def test_the_scatter_shows_raw_values_in_no_persons_order(results, files):
    panel = exhibits(results)["Chart 6"].panels[-1]
    assert panel.x_label == "tau"
    sample = sample_of(files)
    (patients,) = (marks for marks in panel.marks if marks.label == "AD")
    assert set(patients.x) <= set(sample.tables["csf"]["tau"][sample.labels == "AD"])
    assert len(patients.x) > 14
    assert patients.x == sorted(patients.x)


def test_three_classes_and_a_single_feature_have_every_exhibit(files, tmp_path):
    csf = pd.read_csv(files[1]["csf"], sep="\t").drop(columns="abeta42")
    csf.to_csv(tmp_path / "csf.tsv", sep="\t", index=False)
    found = exhibits(run(tmp_path, (files[0], {"csf": tmp_path / "csf.tsv"}), ("AD", "MCI", "CN")))
    assert len(found) == 11
    assert {row[3] for row in found["Table 5"].rows} == {"Accuracy", "Balanced accuracy"}
    assert {row[4] for row in found["Table 5"].rows} == {None}


def test_two_patients_leave_nested_running_and_the_published_protocol_skipped(tmp_path):
    results = run(tmp_path, write_cohort(tmp_path, {"AD": 2, "CN": 9}), folds=2)
    nested, published = results.fits
    assert not nested.skipped
    assert "blind test" in published.skipped
    assert {row[5] for row in exhibits(results)["Table 6"].rows} == {None}


def test_a_headline_set_with_nothing_usable_is_refused_with_the_remedy(files):
    sample = sample_of(files)
    sample = replace(sample, tables={"clinical": sample.tables["clinical"][["lab0"]]})
    with pytest.raises(Unsupported, match="max_missing"):
        make_plan("sanchez2021", Request(sample, "nested", SETTINGS, 4, 1, 0))
