"""A user's method: how it is named, what it is given, and how its faults are reported."""

import numpy as np
import pytest
from alzflow.comparison.own import build
from alzflow.errors import InputError
from alzflow.evaluation.folds import make_folds
from alzflow.settings.load import load_settings
from comparison_study import Study, block, own, people
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

FILE = """
import numpy as np
from sklearn.svm import SVC

ready = SVC(C=3)

def build(c):
    return SVC(C=c)

class Crashing(SVC):
    def fit(self, X, y):
        return 1 / 0

class Unsure(SVC):
    def decision_function(self, X):
        return np.full(len(X), np.nan)
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    (tmp_path / "my code.py").write_text(FILE, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "broken.py").write_text("\nimport a_package_that_is_absent\n")
    monkeypatch.chdir(tmp_path)
    visits = people(20)
    return Study.of(tmp_path, visits, csf=block(visits, 0.7).mask(lambda t: t == t.iloc[3, 2]))


def test_it_is_tuned_inside_the_folds_as_scikit_learn_would(study):
    cs = [0.001, 0.1, 10]
    mine = own("mine", "csf", estimator="sklearn.linear_model.LogisticRegression", grid={"C": cs})
    study.compare(mine)
    found = study.table("compare/predictions").sort_values("participant")
    X, y = study.table("csf").iloc[:, 2:].to_numpy(), found["truth"].to_numpy(str)
    assert np.isnan(X).sum() == 1
    steps = SimpleImputer(), StandardScaler(), LogisticRegression(class_weight="balanced")
    inner = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(
        make_pipeline(*steps), {"logisticregression__C": cs}, scoring="balanced_accuracy", cv=inner
    )
    for fold in make_folds(found["participant"].to_numpy(str), y, 3, 1, 0):
        expected = -search.fit(X[fold.train], y[fold.train]).decision_function(X[fold.test])
        np.testing.assert_allclose(found["score"].iloc[fold.test], expected)


def test_a_method_with_probabilities_alone_is_scored_the_right_way_round(study):
    assert study.compare(own("m", "csf", estimator="sklearn.naive_bayes.GaussianNB"))["m"] > 0.7


@pytest.mark.parametrize(
    ("estimator", "parameters"),
    [("sklearn.svm.SVC", {"C": 3}), ("my code.py:ready", {}), ("my code.py:build", {"c": 3})],
)
def test_a_class_an_instance_and_a_function_all_serve(study, estimator, parameters):
    made = build("mine", {"estimator": estimator, "parameters": parameters}, 7, study.folder)
    assert (made.C, made.random_state, made.class_weight) == (3, 7, "balanced")
    assert not (study.folder / "__pycache__").exists()


def test_a_parameter_set_to_nothing_stays_so(study):
    settings = {"estimator": "sklearn.svm.SVC", "parameters": {"class_weight": None}}
    assert build("mine", settings, 0, study.folder).class_weight is None


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"estimator": "sklearn.svm.SVZ"}, "could not be loaded.*SVZ"),
        ({"estimator": "absent.py:build"}, "No such file.*absent.py"),
        ({"estimator": "my code.py"}, "does not say which name"),
        ({"estimator": "my code.py:bild"}, "defines no `bild`"),
        ({"estimator": "broken.py:build"}, "broken.py, line 2: ModuleNotFoundError"),
        ({"estimator": "my code.py:build"}, "could not be made.*missing 1 required"),
        ({"estimator": "sklearn.svm.SVR"}, "SVR, which is no scikit-learn classifier"),
        ({"parameters": {"c": 1}}, "unexpected keyword argument 'c'"),
        ({"parameters": {"C": -1}}, "'C' parameter of SVC must be"),
        ({"grid": {"depth": [1]}}, "Invalid parameter 'depth'"),
        ({"grid": {"kernel": ["rbf", "linaer"]}}, "'linaer'"),
        ({"grid": {"C": [1] * 40, "gamma": [1] * 40}}, "1600 points"),
    ],
)
def test_a_fault_is_found_without_any_data(study, settings, cause):
    with pytest.raises(InputError, match=f"^config.yaml: `methods: mine.*{cause}"):
        build("mine", {"estimator": "sklearn.svm.SVC"} | settings, 0, study.folder)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Crashing", "my code.py, line 12: ZeroDivisionError"), ("Unsure", "not finite")],
)
def test_a_failure_on_the_data_names_the_method_and_the_cause(study, name, cause):
    with pytest.raises(InputError, match=f"`methods: mine` failed on AD vs CN.*{cause}"):
        study.compare(own("mine", "csf", estimator=f"my code.py:{name}", grid={"C": [1, 2]}))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": {"xiao2017": {"estimator": "a.B", "blocks": ["csf"]}}}, "built-in name"),
        ({"methods": {"m": {"estimator": "a.B", "blocks": ["thicknes"]}}}, "mean `thickness`"),
        ({"methods": {"m": {"estimator": "a.B", "blocks": ["intensity"]}}}, "no block that it can"),
        ({"methods": {"m": {"blocks": ["csf"]}}}, "'estimator' is a required"),
        ({"methods": {"m": {"estimator": "a.B", "blocks": ["csf"], "grid": {"C": 1}}}}, "a list"),
        ({"compare": {"methods": ["xiao2071"]}}, "mean `xiao2017`"),
    ],
)
def test_faulty_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        load_settings([], settings)


def test_diagnoses_coded_as_numbers_score_as_names_do(tmp_path):
    forest = {"estimator": "sklearn.ensemble.RandomForestClassifier"}
    method = own("forest", "csf", **forest, parameters={"n_estimators": 5})
    visits, aucs = people(12), []
    for classes in (("AD", "CN"), ("1", "2")):
        coded = visits.assign(diagnosis=np.resize(classes, len(visits)))
        study = Study.of(tmp_path, coded, csf=block(visits, 1.5))
        study.classes = classes
        aucs.append(study.compare(method)["forest"])
    assert aucs[0] == aucs[1] > 0.8
