"""The audit: permutations, and what it flags."""

import numpy as np
import pandas as pd
import pytest
from alzflow.comparison.audit_outputs import describe
from comparison_study import Study, block, own, paper, people
from scipy import stats


def flagged(study):
    return study.table("audit/flags").query("flagged")["item"].tolist()


def test_a_leak_shows_on_permuted_labels_and_the_nested_protocol_has_none(tmp_path):
    visits = people(15)
    study = Study.of(tmp_path, visits, csf=block(visits, width=40))
    quick = {"selection": {"k": [0], "c": 1}, "svm": {"c": [1], "gamma": [1]}, "inner_folds": 2}
    xiao = paper("xiao2017", "csf", **quick, published={"folds": 3, "repeats": 1})
    findings = study.audit(xiao, shares=[range(9)])
    tests = study.table("audit/tests").query("metric == 'auc'").set_index("protocol")
    assert tests.loc["nested", "ci_low"] < 0.5 < tests.loc["nested", "ci_high"]
    assert tests.loc["published", "ci_low"] > 0.65
    assert findings.count("which is leakage") == 1
    optimism = next(t for t in describe(tmp_path / "audit")[0].exhibits if t.number == "2")
    gap = tests.loc["published", "permuted"] - tests.loc["nested", "permuted"]
    assert optimism.rows[0][3:] == [f"{100 * gap:.1f}", "yes"]


def test_p_counts_the_permutations_that_do_as_well_however_they_are_shared_out(tmp_path):
    visits = people(20)
    study = Study.of(tmp_path, visits, csf=block(visits, 2), snp=block(visits))
    methods = own("signal", "csf"), own("noise", "snp")
    study.audit(*methods, shares=[range(7)])
    whole = study.table("audit/tests")
    assert "no p-value can be below 0.143" in study.audit(*methods, shares=[range(3), range(3, 7)])
    pd.testing.assert_frame_equal(study.table("audit/tests"), whole)

    tests = whole.query("metric == 'auc'").set_index("model")
    real, *null = study.table("audit/permutations").query("metric == 'auc' and model == 'noise'")[
        "value"
    ]
    assert len(set(null)) > 3
    assert tests.loc["signal", "p"] == pytest.approx(1 / 7)
    assert tests.loc["noise", "p"] == pytest.approx((1 + sum(v >= real for v in null)) / 7)
    ends = stats.ttest_1samp(null, 0).confidence_interval()
    assert tests.loc["noise", ["ci_low", "ci_high"]].tolist() == pytest.approx(list(ends))
    assert tests.loc["signal", "observed"] == pytest.approx(study.compare(methods[0])["signal"])


def test_a_sound_cohort_raises_no_flag(tmp_path):
    visits = people(30)
    study = Study.of(tmp_path, visits, thickness=block(visits, 1, width=60))
    findings = study.audit()
    assert flagged(study) == []
    assert "No scan was found under two participants" in findings
    assert "not tested: field strength" in findings


def test_few_people_and_many_features_flag_none_by_chance(tmp_path):
    visits = people(4)
    study = Study.of(tmp_path, visits, csf=block(visits, width=300))
    assert "No feature alone" in study.audit()


def test_a_feature_that_gives_the_label_away_is_flagged(tmp_path):
    visits = people(30)
    ill, csf = visits["diagnosis"] == "AD", block(visits, 1)
    csf["rating"], csf["dose"] = 30 - 5.0 * ill, csf["x0"].where(ill)
    study = Study.of(tmp_path, visits, csf=csf)
    assert "“csf: rating” (AUC 100.0%)" in study.audit()
    assert flagged(study) == ["csf: rating", "csf: dose (whether it is missing)"]


@pytest.mark.parametrize(
    ("column", "of_the_ill"), [("age", 85), ("sex", "F"), ("site", "x"), ("field_strength", 3)]
)
def test_groups_that_differ_are_flagged(tmp_path, column, of_the_ill):
    visits = people(30).assign(field_strength=np.resize([1.5, 1.5, 1.5, 1.5, 3, 3], 60))
    visits.loc[(visits["diagnosis"] == "AD") & (visits.index > 5), column] = of_the_ill
    study = Study.of(tmp_path, visits, csf=block(visits))
    name = column.replace("_", " ")
    assert f"The groups differ in {name}" in study.audit()
    assert flagged(study) == [name]


def test_the_same_scan_under_two_participants_is_found_and_named_only_in_its_file(tmp_path):
    visits = people(20)
    regions, texture = block(visits, width=40), block(visits, width=10)
    again = regions.iloc[[0, 1]].assign(participant=["person0000", "person0007"], month=12)
    again.iloc[:, 2:] += np.random.default_rng(0).normal(0, 0.15, (2, 40))
    texture.iloc[9, 2:] = texture.iloc[8, 2:]
    regions.iloc[[20, 21], 4:] = np.nan
    study = Study.of(tmp_path, visits, gm_aal=pd.concat([regions, again]), texture=texture)
    findings = study.audit()
    assert study.table("audit/same_scans").iloc[:, :5].to_numpy().tolist() == [
        ["person0001", 0, "person0007", 12, "gm_aal"],
        ["person0008", 0, "person0009", 0, "texture"],
    ]
    assert "in 2 cases" in findings
    assert "person0" not in str(describe(tmp_path / "audit"))


def test_cdr_is_flagged_among_the_features_of_oasis(shared_data, tmp_path):
    table = pd.read_csv(shared_data / "tables" / "oasis1-thickness.csv")
    names = table.assign(participant=table["Subject"], month=0)[["participant", "month"]]
    visits = names.assign(diagnosis=table["Group"], age=table["Age"], sex=table["Gender"])
    tables = {"cognitive": "^(CDR|MMSE)$", "thickness": r"^(left|right)\."}
    study = Study.of(
        tmp_path, visits, **{k: names.join(table.filter(regex=v)) for k, v in tables.items()}
    )
    study.classes = tuple(table["Group"].unique())
    assert "No scan was found under two participants" in study.audit()
    assert flagged(study) == ["cognitive: CDR"]
