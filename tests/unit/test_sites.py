"""Held-out sites and ComBat, under a paper's nested protocol and in the comparison."""

from dataclasses import replace

import numpy as np
import pytest
import vbm_cohort
from alzflow.errors import InputError
from alzflow.evaluation.engine import fit_fold
from alzflow.evaluation.folds import make_site_folds
from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task
from alzflow.papers.fitting import fit, headline_of, make_plan
from alzflow.papers.harmonising import site_notes
from alzflow.papers.plan import Request
from alzflow.papers.sample import load_sample
from alzflow.papers.stored import Fit
from alzflow.settings.load import load_settings
from comparison_study import Study, block, own, paper, people
from hypothesis import given, settings
from hypothesis import strategies as st

XIAO = paper(
    "xiao2017", selection={"k": [0, 1], "c": 1}, svm={"c": [1], "gamma": [1]}, inner_folds=2
)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 6), min_size=12, max_size=50), st.randoms())
def test_site_folds_split_no_site_and_ignore_the_order_of_rows(sites, random):
    names = np.array([f"p{number:02}" for number in range(len(sites))])
    labels, sites = np.resize(["AD", "CN"], len(sites)), np.array(sites)
    folds = make_site_folds(names, labels, sites, 4, 0)
    for fold in folds:
        assert not set(sites[fold.train]) & set(sites[fold.test])
        assert set(labels[fold.train]) == set(labels[fold.test]) == {"AD", "CN"}
    assert sorted(name for fold in folds for name in names[fold.test]) in ([], list(names))
    order = random.sample(range(len(names)), len(names))
    shuffled = make_site_folds(names[order], labels[order], sites[order], 4, 0)
    assert [list(names[order][f.test]) for f in shuffled] == [list(names[f.test]) for f in folds]


def test_combat_lets_a_method_see_past_the_sites(tmp_path):
    visits = people(60)
    thickness = block(visits, 1.5, width=3)
    thickness.iloc[:, 2:] += 6 * visits["site"].str[-1].astype(int).to_numpy()[:, None]
    study = Study.of(tmp_path, visits, thickness=thickness, csf=thickness)
    methods = own("imaging", "thickness"), own("fluid", "csf")
    study.evaluation["combat"] = True
    aucs = study.compare(*methods)
    assert aucs["imaging"] > 0.9 > 0.75 > aucs["fluid"]
    study.evaluation["combat"] = ["csf"]
    assert study.compare(*methods) == {"fluid": aucs["imaging"], "imaging": aucs["fluid"]}


def fitted(study, protocol, **evaluation):
    files = study.visits, study.blocks, study.folder / "fit.json"
    fit(
        "xiao2017", study.classes, protocol, XIAO.settings, study.evaluation | evaluation, 0, *files
    )
    return Fit.load(files[-1])


def test_a_papers_nested_fit_holds_out_sites_and_leaves_out_those_with_none(tmp_path):
    visits = people(15)
    visits.loc[0, "site"] = None
    study = Study.of(tmp_path, visits, thickness=block(visits, 1))
    result = fitted(study, "nested", hold_out_sites=True, repeats=4, folds=5)
    sites = visits.set_index("participant")["site"][result.predictions["participant"]]
    assert len(set(zip(sites, result.predictions["fold"], strict=True))) == 3
    assert result.left_out == {"person0000": "no site at baseline, and sites are held out"}
    assert "3 sites in 3 folds" in result.notes[-1]


def test_sites_of_one_class_each_cannot_be_held_out(tmp_path):
    visits = people(10)
    study = Study.of(tmp_path, visits.assign(site=visits["diagnosis"]), thickness=block(visits))
    assert (
        "two folds that each hold every class"
        in fitted(study, "nested", hold_out_sites=True).skipped
    )


def test_combat_changes_every_nested_model_and_no_published_one(tmp_path):
    visits = people(30)
    study = Study.of(tmp_path, visits, thickness=block(visits, 1))
    plain, harmonised = (fitted(study, "nested", combat=on).predictions for on in (False, True))
    assert plain["model"] == harmonised["model"]
    assert (np.array(plain["score"]) != harmonised["score"]).all()
    assert (
        fitted(study, "published", combat=True).predictions
        == fitted(study, "published").predictions
    )


def test_combat_learns_from_no_held_out_person_and_no_label_and_leaves_voxels(tmp_path):
    files = vbm_cohort.write_cohort(tmp_path, {"AD": 18, "CN": 18})
    sample = load_sample(Task(("AD", "CN")), *files)
    sample.visits["site"] = np.resize(["a", "b"], 36)
    request = Request(
        sample, "nested", XIAO.settings, 3, 1, 0, quick=True, sites=Sites(combat=True)
    )
    model, (fold, *_) = headline_of(make_plan("xiao2017", request))

    def harmonise(rows, labels):
        inputs = model.inputs.copy()
        inputs[rows, :3] += 5
        return fit_fold(replace(model, inputs=inputs), labels, fold)["combat"].transform(
            model.inputs
        )

    usual = harmonise([], sample.labels)
    assert np.array_equal(usual, harmonise(fold.test, sample.labels[::-1]))
    assert not np.allclose(usual, harmonise(fold.train[:3], sample.labels))
    kept = np.isclose(usual, model.inputs[:, :-3]).all(axis=0)
    assert kept.tolist() == [column.block != "texture" for column in model.columns[:-3]]
    assert "Voxels (vbm) were not harmonised." in site_notes(request)


@pytest.mark.parametrize(
    ("evaluation", "message"),
    [
        ({"hold_out_sites": True, "combat": True}, "both `hold_out_sites` and `combat`"),
        ({"combat": ["vbm"]}, "'vbm' is no table block"),
        ({"combat": "yes"}, "evaluation: combat.*true or false"),
        ({"hold_out_sites": 1}, "evaluation: hold_out_sites.*true or false"),
    ],
)
def test_faulty_site_settings_are_refused(evaluation, message):
    with pytest.raises(InputError, match=message):
        load_settings([], {"evaluation": evaluation})
