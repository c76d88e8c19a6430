"""The comparison: who is in it, what its methods see, and what it reports."""

import re
from dataclasses import replace

import intensity_cohort
import numpy as np
import pandas as pd
import pytest
import vbm_cohort
from alzflow.comparison import audit_outputs, outputs, roster
from alzflow.comparison.baselines import SVM_C
from alzflow.evaluation.folds import make_folds
from alzflow.evaluation.tasks import Task
from alzflow.features.vbm import read_vbm_matrix
from alzflow.methods.searched import searched
from alzflow.papers.registry import PAPERS
from comparison_study import Study, block, own, paper, people
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

DIAGNOSIS, CONVERSION = Task(("AD", "CN")), Task(("MCIc", "MCIs"))


@pytest.fixture
def patchy(tmp_path):
    """Of 100 people, all have `clinical`, 80 `csf`, 40 `thickness`, and 16 of those `snp`."""
    visits = people(50)
    rows = {"clinical": 100, "csf": 80, "thickness": 40, "snp": 16}
    return Study.of(tmp_path, visits, **{name: block(visits)[:n] for name, n in rows.items()})


def test_a_method_that_would_halve_the_sample_is_left_out_unless_it_is_listed(patchy):
    methods = own("a", "clinical"), own("b", "csf"), own("c", "thickness")
    labels, refused = patchy.choose(*methods)
    assert (len(labels), refused) == (80, {"c": "its needs would cut the sample from 80 to 40"})
    labels, refused = patchy.choose(*methods, listed=True)
    assert (len(labels), refused) == (40, {})


def test_a_need_that_most_methods_share_is_taken_as_given(patchy):
    methods = own("a", "clinical"), own("b", "thickness"), own("c", "thickness", "csf")
    labels, refused = patchy.choose(*methods, own("d", "snp"))
    assert (len(labels), list(refused)) == (40, ["d"])


def test_everyone_is_compared_or_left_out_with_a_reason(patchy):
    patchy.compare(own("a", "clinical"), own("b", "csf"), own("c", "snp"))
    predictions, excluded = patchy.table("compare/predictions"), patchy.table("compare/exclusions")
    assert set(predictions["model"]) == {"a", "b"}
    assert (predictions.groupby("participant")["fold"].agg(["size", "nunique"]) == [2, 1]).all(
        axis=None
    )
    assert len({*predictions["participant"], *excluded["participant"]}) == 100
    assert set(excluded["reason"]) == {"without the baseline values that b needs"}
    described, _ = outputs.describe(patchy.folder / "compare")
    assert "“c” (its needs would cut the sample from 80 to 16)" in " ".join(described.notes)
    assert not re.search(r"person\d", str(described))


@pytest.mark.parametrize(
    ("task", "counts"), [(DIAGNOSIS, "2 AD, 2 CN"), (CONVERSION, "0 MCIc, 0 MCIs")]
)
def test_a_task_with_too_few_people_is_skipped_with_its_counts(tmp_path, task, counts):
    visits = people(2)
    study = replace(Study.of(tmp_path, visits, csf=block(visits)), classes=task.classes)
    assert study.compare(own("a", "csf")) == {}
    study.audit(own("a", "csf"))
    assert counts in audit_outputs.describe(tmp_path / "audit")[1]["skipped"][0]["reason"]
    described, about = outputs.describe(tmp_path / "compare")
    assert described.exhibits == []
    assert counts in about["skipped"][0]["reason"]


def test_the_better_method_leads_and_the_baselines_see_their_own_columns(tmp_path):
    visits = people(40)
    volume = block(visits).rename(columns={"x0": "Left-Hippocampus", "x1": "parahippocampal"})
    volume["parahippocampal"] += 5 * (visits["diagnosis"] == "AD")
    study = Study.of(tmp_path, visits, volume=volume, cognitive=block(visits, 9))
    study.evaluation["folds"] = 5
    aucs = study.compare(*roster.baselines(DIAGNOSIS, list(study.blocks), study.blocks))
    assert aucs.pop(roster.LOGISTIC) > 0.95
    assert aucs.keys() == {roster.AGE_AND_SEX, roster.HIPPOCAMPUS}
    assert max(aucs.values()) < 0.7
    headline = study.table("compare/metrics").query("headline")
    assert set(headline["features"] + ": " + headline["model"]) == {f"volume: {roster.LOGISTIC}"}
    gaps = study.table("compare/differences").query("metric == 'auc'")
    assert (gaps["p_holm"] < 0.05).tolist() == [True, True, False]


@pytest.mark.parametrize(("known", "said"), [(0, "50 of 50"), (45, "5 of 50"), (50, None)])
def test_the_report_says_whose_age_the_baseline_lacked(tmp_path, known, said):
    visits = people(30)
    visits.loc[known:, "age"] = np.nan
    study = Study.of(tmp_path, visits, csf=block(visits)[:50])
    study.compare(own("a", "csf"), roster.baselines(DIAGNOSIS, [], [])[0])
    notes = " ".join(outputs.describe(tmp_path / "compare")[0].notes)
    assert re.findall(r"has no (\w+) for (.*?) people", notes) == ([("age", said)] if said else [])


def test_cognition_enters_the_baselines_for_conversion_alone():
    tables = ["apoe", "cognitive", "csf"]
    for task, expected in {DIAGNOSIS: 0, CONVERSION: 2, Task(("pMCI", "sMCI")): 2}.items():
        assert (
            sum("cognitive" in m.blocks for m in roster.baselines(task, tables, tables)) == expected
        )


def test_three_classes_are_compared(tmp_path):
    visits = people(30).assign(diagnosis=np.resize(["AD", "MCI", "CN"], 60))
    study = Study.of(tmp_path, visits, csf=block(visits, 2), snp=block(visits))
    aucs = replace(study, classes=("AD", "MCI", "CN")).compare(own("a", "csf"), own("b", "snp"))
    assert aucs["a"] > aucs["b"] + 0.15
    chances = (
        study.table("compare/predictions").query("model == 'a'").groupby("truth")["probability"]
    )
    assert chances.mean()["AD"] > 0.6 > 0.3 > chances.mean()["CN"]
    assert outputs.describe(tmp_path / "compare")[0].exhibits


class UnitVariance(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.mean_, self.spread_ = X.mean(axis=0), X.var(axis=0).sum() ** 0.5
        return self

    def transform(self, X):
        return (X - self.mean_) / self.spread_


def test_the_voxel_baseline_is_a_linear_svm_on_the_voxels_themselves(tmp_path):
    study = Study(tmp_path, *vbm_cohort.write_cohort(tmp_path, {"AD": 9, "CN": 12}))
    forest = own("forest", "texture", "vbm", estimator="sklearn.svm.SVC")
    assert "forest" in study.compare(roster.baselines(DIAGNOSIS, [], ["vbm"])[-1], forest)
    found = study.table("compare/predictions").query("model == @roster.VOXEL_SVM")
    found = found.sort_values("participant")
    voxels, labels = (
        read_vbm_matrix(study.blocks["vbm"]).voxels.astype(float),
        found["truth"].to_numpy(str),
    )
    svm = SVC(kernel="linear", class_weight="balanced")
    plain = searched(Pipeline([("scale", UnitVariance()), ("svm", svm)]), {"svm__C": SVM_C}, 0)
    for fold in make_folds(found["participant"].to_numpy(str), labels, 3, 1, 0):
        scores = plain.fit(voxels[fold.train], labels[fold.train]).decision_function(
            voxels[fold.test]
        )
        np.testing.assert_allclose(found["score"].iloc[fold.test], -scores, atol=2e-3)


def longitudinal_predictions(folder, spoilt):
    """The scans, tables and ages of the `spoilt` months give the label away."""
    visits = intensity_cohort.courses([12, None] * 9, months=(0, 6, 12, 24))
    converts = visits["participant"].isin(visits.query("diagnosis == 'AD'")["participant"])
    giveaway = converts & visits["month"].map(spoilt)
    marked = set(zip(visits["participant"][giveaway], visits["month"][giveaway], strict=True))
    scans = intensity_cohort.brains(visits, lambda *visit: 30 * (visit in marked))
    tables = {
        name: block(visits.assign(diagnosis="")) for name in ("thickness", "csf", "cognitive")
    }
    for table in tables.values():
        table.iloc[:, 2:] += 5 * giveaway.to_numpy()[:, None]
    visits["age"] += 20 * giveaway
    study = Study.of(folder, visits, **tables)
    study.blocks |= intensity_cohort.write_cohort(folder, visits, scans)[1]
    quick = {"blocks": ["thickness"], "inner_folds": 2}
    changes = {
        "huang2017": intensity_cohort.few_settings(),
        "sanchez2021": quick | {"blocks": ["csf"], "searches": 2},
        "gupta2019": quick | {"ranks": [2]},
    }
    methods = [own("mine", "csf", "visits"), *roster.baselines(CONVERSION, ["csf"], tables)[:2]]
    for name, entry in PAPERS.items():
        settings = changes.get(name, quick) | dict(entry.at_baseline)
        methods.append(paper(name, *settings["blocks"], **settings))
    study.classes, study.evaluation = CONVERSION.classes, {"folds": 2, "repeats": 1}
    assert len(study.compare(*methods)) == len(methods)
    scores = study.table("compare/predictions").set_index(["model", "participant"])["score"]
    return scores.sort_index().unstack()


def test_no_method_sees_anything_dated_after_baseline(tmp_path):
    clean = longitudinal_predictions(tmp_path / "clean", lambda month: False)
    later = longitudinal_predictions(tmp_path / "later", lambda month: month > 0)
    first = longitudinal_predictions(tmp_path / "first", lambda month: month == 0)
    pd.testing.assert_frame_equal(later, clean)
    assert (first != clean).any(axis=1).all()
