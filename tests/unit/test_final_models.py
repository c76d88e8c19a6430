"""Each paper's final model, saved and applied to other people, against its own estimator."""

from dataclasses import replace
from itertools import product

import clinical_cohort
import fusion_cohort
import intensity_cohort
import numpy as np
import pytest
import regional_cohort
import vbm_cohort
from alzflow.errors import InputError
from alzflow.evaluation.metrics import score_columns
from alzflow.papers.fitting import headline_of, make_plan
from alzflow.prediction.applying import apply_models
from alzflow.prediction.card import Card, arrays_file
from alzflow.prediction.freezing import freeze
from alzflow.prediction.origins import SCANS
from alzflow.prediction.primitives import evaluate
from alzflow.prediction.saved import SavedModel
from alzflow.prediction.scoring import score_people
from alzflow.prediction.study_data import StudyData
from alzflow.prediction.training import final_request, fit_model, save_model
from alzflow.settings.load import load_settings
from alzflow.tsv import read_tsv, write_tsv
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.impute import KNNImputer
from sklearn.svm import SVC

SETTINGS = load_settings(
    [],
    {
        "evaluation": {"folds": 2},
        "gupta2019": fusion_cohort.SMALL,
        "huang2017": {"sweeps": {"t_s": [0.65], "t_h": [0.5], "w": [3]}, "inner_folds": 2},
        "sanchez2021": clinical_cohort.FEW_SEARCHES,
        "sheng2022": {"selection": {"gamma1": [0.1], "gamma2": [0.1]}, "inner_folds": 2},
        "xiao2017": {"selection": {"k": [1]}, "inner_folds": 2},
    },
)
TWO, THREE = ("CN", "AD"), ("AD", "MCI", "CN")


def write_study(folder, paper, classes, seed, effect=1.5):
    """Gaps and two sites are added to the paper's own simulated cohort."""
    folder.mkdir()
    groups = dict.fromkeys(sorted(classes), 24 // len(classes))
    if paper == "huang2017":
        course = intensity_cohort.courses([24, None] * 12)
        scans = intensity_cohort.brains(course, lambda p, m: (9 + m) * (1 - int(p[1:]) % 2), seed)
        del scans["p003", 6]
        visits, blocks = intensity_cohort.write_cohort(folder, course, scans)
    elif paper == "gupta2019":
        sizes = {"MCIs" if name == "MCI" else name: n for name, n in groups.items()}
        visits, blocks = fusion_cohort.write_tables(folder, sizes, effect, effect, seed, 24)
    elif paper == "sheng2022":
        visits, blocks = regional_cohort.write_cohort(folder, groups, effect, seed, 30)
    else:
        cohort = vbm_cohort if paper == "xiao2017" else clinical_cohort
        visits, blocks = cohort.write_cohort(folder, groups, effect, seed)
    for path in (path for path in blocks.values() if path.suffix == ".tsv"):
        table = read_tsv(path)
        table.loc[0, table.columns[2::2]] = np.nan
        write_tsv(table, path)
    table = read_tsv(visits)
    table["site"] = ["AB"[int(name[-1]) % 2] for name in table["participant"]]
    table.loc[1, "age"] = np.nan
    write_tsv(table, visits)
    return StudyData(visits, blocks, {block: {"source": "test"} for block in blocks})


def request_of(paper, classes, data, combat=False):
    evaluation = SETTINGS["evaluation"] | {"combat": combat}
    return final_request(paper, classes, SETTINGS[paper], evaluation, 0, data)


def saved(paper, classes, data, path, combat=False):
    request = request_of(paper, classes, data, combat)
    card = Card(paper, list(classes), request.sample.counts, settings=SETTINGS[paper])
    model, fitted = fit_model(card, request, data)
    model.save(path)
    return SavedModel.load(path), fitted


def assert_scores_are(fitted, inputs, scored, classes):
    own = fitted.decision_function(inputs)
    by_class = dict(zip(fitted.classes_, [-own, own] if own.ndim == 1 else own.T, strict=True))
    assert np.ptp(own) > 0.1
    for name, column in score_columns(classes).items():
        # Voxels are summed in single precision there, and in double here.
        np.testing.assert_allclose(scored[column], by_class[name], atol=1e-4)
    assert scored["predicted"].tolist() == fitted.predict(inputs).tolist()


TABLE_CASES = [
    *product(["gupta2019", "sanchez2021", "sheng2022"], [TWO, THREE], [False]),
    ("gupta2019", TWO, True),
    ("sheng2022", THREE, True),
]


@pytest.mark.parametrize(("paper", "classes", "combat"), TABLE_CASES)
def test_a_saved_model_of_tables_scores_new_people_as_its_estimator(
    tmp_path, paper, classes, combat
):
    first, second = (write_study(tmp_path / f"{n}", paper, classes, n) for n in (0, 1))
    model, fitted = saved(paper, classes, first, tmp_path / "model.json", combat)
    assert ("by_site" in model.card.steps) == combat
    scored, left_out = score_people(model, second)
    request = request_of(paper, classes, second, combat)
    # The one person with gaps may lack all of a small model's features.
    assert list(left_out.values()) in ([], ["no baseline value of any feature that the model uses"])
    inputs = headline_of(make_plan(paper, request))[0].inputs
    kept = [name not in left_out for name in request.sample.participants]
    assert_scores_are(fitted, inputs[kept], scored, classes)


@pytest.mark.parametrize(
    ("paper", "classes", "combat"),
    [("xiao2017", TWO, True), ("xiao2017", THREE, False), ("huang2017", ("MCIc", "MCIs"), False)],
)
def test_a_saved_model_of_voxels_scores_as_its_estimator(tmp_path, paper, classes, combat):
    data = write_study(tmp_path / "study", paper, classes, 0)
    model, fitted = saved(paper, classes, data, tmp_path / "model.json", combat)
    assert model.card.grids
    inputs = headline_of(make_plan(paper, request_of(paper, classes, data, combat)))[0].inputs
    assert_scores_are(fitted, inputs, score_people(model, data)[0], classes)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.sampled_from(["rbf", "poly", "sigmoid", "linear"]),
    st.integers(1, 3),
    st.permutations("abcd"),
    st.integers(2, 4),
)
def test_any_kernel_and_order_of_classes(kernel, degree, names, count):
    classes, random = names[:count], np.random.default_rng(degree)
    svm = SVC(kernel=kernel, degree=degree, gamma=0.3, break_ties=True)
    svm.fit(random.normal(size=(24, 3)), np.resize(classes, 24))
    new = random.normal(size=(10, 3))
    own = svm.decision_function(new)
    by_class = dict(zip(svm.classes_, [-own, own] if count == 2 else own.T, strict=True))
    expected = np.transpose([by_class[name] for name in score_columns(classes)])
    steps, _ = freeze(svm, 3, classes)
    np.testing.assert_allclose(evaluate(steps, new, {}), expected, atol=1e-9)


def test_an_unknown_estimator_is_not_saved_as_something_else():
    with pytest.raises(TypeError, match="KNNImputer cannot be saved"):
        freeze(KNNImputer().fit([[1.0]]), 1, ["a", "b"])


def apply(path, data, folder, unrelated=False, any_release=False):
    models = [{"path": path, "obstacle": None}]
    apply_models(models, SETTINGS, None, unrelated, any_release, folder, data)
    return read_tsv(folder / "predictions.tsv").set_index("participant")


def edit(path, change):
    write_tsv(change(read_tsv(path)), path)


def test_only_the_features_that_matter_are_needed(tmp_path):
    first, second = (write_study(tmp_path / f"{n}", "sheng2022", TWO, n) for n in (0, 1))
    path = tmp_path / "model.json"
    used = saved("sheng2022", TWO, first, path)[0].card.used["snp"]
    assert 0 < len(used) < 30
    whole = apply(path, second, tmp_path)
    edit(second.blocks["snp"], lambda table: table[["participant", "month", *used[::-1]]])
    assert apply(path, replace(second), tmp_path)["score"].equals(whole["score"])
    edit(second.blocks["snp"], lambda table: table.drop(columns=used[0]))
    with pytest.raises(InputError, match=f"snp lacks 1 of the model's features .'{used[0]}'"):
        apply(path, replace(second), tmp_path)


def test_combat_scores_nobody_of_an_unknown_or_new_site(tmp_path):
    first, second = (write_study(tmp_path / f"{n}", "gupta2019", TWO, n) for n in (0, 1))
    model, _ = saved("gupta2019", TWO, first, tmp_path / "model.json", combat=True)
    edit(second.visits, lambda v: v.assign(site=v["site"].mask(v["participant"] == "p0002")))
    assert list(score_people(model, second)[1]) == ["p0002"]
    edit(second.visits, lambda visits: visits.fillna({"site": "C"}))
    with pytest.raises(InputError, match=r"new site \('C'\)"):
        apply(tmp_path / "model.json", replace(second), tmp_path)


def test_voxels_are_found_by_person_and_refused_on_another_grid(tmp_path):
    first = write_study(tmp_path / "first", "xiao2017", TWO, 0)
    path = tmp_path / "model.json"
    saved("xiao2017", TWO, first, path)
    whole = apply(path, first, tmp_path, unrelated=True)
    assert set(whole["not_validated"]) == {"the same scan is in the training cohort"}
    edit(first.visits, lambda visits: visits[visits["participant"] > "p010"])
    fewer = apply(path, replace(first), tmp_path)["score"]
    assert fewer.tolist() == pytest.approx(whole["score"].iloc[11:].tolist())
    coarse = vbm_cohort.write_cohort(tmp_path / "coarse", {"AD": 2}, voxel_mm=9)
    with pytest.raises(InputError, match="vbm lie on another grid"):
        apply(path, StudyData(*coarse, first.origins), tmp_path)


def test_a_model_of_another_release_s_scans_is_applied_only_if_asked_and_says_so(tmp_path):
    data, path = write_study(tmp_path / "study", "sheng2022", TWO, 0), tmp_path / "model.json"
    data = replace(data, origins={block: {"source": SCANS} for block in data.blocks})
    card = saved("sheng2022", TWO, data, path)[0].card
    expected = apply(path, data, tmp_path)
    assert "measured by" not in (tmp_path / "models.tsv").read_text()
    replace(card, alzflow="0.2.0").save(path, arrays_file(path).read_bytes())
    with pytest.raises(InputError, match=r"use alzflow 0\.2\.0.*any_release: true"):
        apply(path, data, tmp_path)
    assert apply(path, data, tmp_path, any_release=True).equals(expected)
    assert "measured by alzflow 0.2.0" in read_tsv(tmp_path / "models.tsv")["notes"][0]


def test_huang2017_reads_no_scan_after_the_landmark_and_needs_a_visit_there(tmp_path):
    task = ("MCIc", "MCIs")
    first = write_study(tmp_path / "first", "huang2017", task, 0)
    model, _ = saved("huang2017", task, first, tmp_path / "model.json")
    assert model.card.months == [0, 6, 12]
    course = intensity_cohort.courses([24, None] * 3)
    scans = intensity_cohort.brains(course, lambda p, m: (9 + m) * (1 - int(p[1:]) % 2), seed=1)
    whole = StudyData(*intensity_cohort.write_cohort(tmp_path / "whole", course, scans), {})
    early = course[course["month"] <= np.where(course["participant"] == "p000", 6, 12)]
    kept = {key: scans[key] for key in zip(early["participant"], early["month"], strict=True)}
    cut = StudyData(*intensity_cohort.write_cohort(tmp_path / "cut", early, kept), {})
    scored, left_out = score_people(model, cut)
    assert left_out == {"p000": "no visit at the landmark, month 12"}
    assert scored.equals(score_people(model, whole)[0].drop("p000"))
    assert scored["predicted"].tolist() == ["MCIs", "MCIc", "MCIs", "MCIc", "MCIs"]


def test_too_few_people_give_a_card_that_says_so(tmp_path):
    data, path = write_study(tmp_path / "study", "sheng2022", TWO, 0), tmp_path / "model.json"
    save_model("sheng2022", THREE, SETTINGS["sheng2022"], SETTINGS["evaluation"], 0, path, data)
    assert "too few people (12 AD, 0 MCI, 12 CN)" in Card.load(path).skipped


def test_probabilities_can_be_taken_at_their_word_at_another_prevalence(tmp_path):
    def study(name, groups, seed):
        visits, blocks = clinical_cohort.write_cohort(tmp_path / name, groups, 0.7, seed)
        return StudyData(visits, {"csf": blocks["csf"]}, {"csf": {"source": "test"}})

    model, _ = saved("xiao2017", THREE[::2], study("a", {"AD": 150, "CN": 150}, 0), tmp_path / "m")
    new = study("b", {"AD": 300, "CN": 2700}, 1)
    scores = score_people(model, new)[0][["score"]].to_numpy()
    probability = model.probabilities(scores, {"AD": 0.1, "CN": 0.9})[:, 0]
    ill = (new.baselines["diagnosis"] == "AD").to_numpy()
    for band in (probability < 0.1, probability >= 0.1):
        assert probability[band].mean() == pytest.approx(ill[band].mean(), abs=0.05)
    assert np.mean((probability - ill) ** 2) < 0.9 * ill.var()


def test_probabilities_do_not_depend_on_the_size_of_each_fits_scores(tmp_path, monkeypatch):
    data = write_study(tmp_path / "study", "gupta2019", TWO, 0)

    def probabilities(factor):
        def resized(self, X):
            return plain(self, X) * factor(self.shape_fit_[0])

        monkeypatch.setattr(SVC, "decision_function", resized)
        model, _ = saved("gupta2019", TWO, data, tmp_path / "model.json")
        scores = score_people(model, data)[0][["score"]].to_numpy()
        return model.probabilities(scores, {"AD": 0.5, "CN": 0.5})[:, 0]

    plain = SVC.decision_function
    expected = probabilities(lambda people: 1)
    assert np.ptp(expected) > 0.3
    # The folds' models have half of the people, and the final one has all 24.
    found = probabilities(lambda people: 1 if people == 24 else 20)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_model_of_single_visits_needs_no_landmark(tmp_path):
    task = ("MCIc", "MCIs")
    course = intensity_cohort.courses([None] * 12, [0]).assign(diagnosis=task * 6)
    scans = intensity_cohort.brains(course, lambda p, _: 20 * (1 - int(p[1:]) % 2))
    files = intensity_cohort.write_cohort(tmp_path / "study", course, scans)
    data = StudyData(*files, {"intensity": {"source": "test"}})
    scored, left_out = score_people(saved("huang2017", task, data, tmp_path / "m.json")[0], data)
    assert not left_out
    assert scored["predicted"].tolist() == list(task * 6)
