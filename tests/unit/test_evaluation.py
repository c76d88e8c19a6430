import numpy as np
import pandas as pd
import pytest
from alzflow.errors import InputError
from alzflow.evaluation.engine import Model, cross_validate
from alzflow.evaluation.folds import make_folds
from alzflow.evaluation.intervals import interval
from alzflow.evaluation.metrics import confusion, fold_metrics
from alzflow.evaluation.scoring import score
from alzflow.evaluation.tasks import Task
from alzflow.papers.registry import plan_tasks, usable_blocks
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as oracle
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

seeded = settings(derandomize=True, deadline=None, max_examples=25, database=None)


def people(sizes):
    labels = np.repeat(["CN", "AD", "MCI"][: len(sizes)], sizes)
    return np.array([f"p{i}" for i in range(len(labels))]), labels


@seeded
@given(st.lists(st.integers(5, 20), min_size=2, max_size=3), st.integers(0, 1000))
def test_folds_are_stratified_partitions_that_ignore_row_order(sizes, seed):
    participants, labels = people(sizes)
    order = np.random.default_rng(seed).permutation(len(labels))
    folds = make_folds(participants, labels, 5, 2, seed)
    shuffled = make_folds(participants[order], labels[order], 5, 2, seed)
    for fold, other in zip(folds, shuffled, strict=True):
        assert list(participants[fold.train]) == list(participants[order][other.train])
        assert sorted([*fold.train, *fold.test]) == list(range(len(labels)))
        for name in set(labels):
            assert abs((labels[fold.test] == name).sum() - (labels == name).sum() / 5) < 1
    for repeat in (1, 2):
        held_out = np.concatenate([fold.test for fold in folds if fold.repeat == repeat])
        assert sorted(held_out) == list(range(len(labels)))
    reseeded = make_folds(participants, labels, 5, 2, seed + 1)
    assert [list(fold.test) for fold in folds] != [list(fold.test) for fold in reseeded]


def test_a_participant_with_two_rows_is_refused():
    with pytest.raises(ValueError, match="two rows"):
        make_folds(np.array(list("aabc")), np.array(list("xxyy")), 2, 1, 0)


@seeded
@given(st.integers(0, 10**6), st.sampled_from([2, 3]))
def test_all_nine_metrics_equal_scikit_learn(seed, n_classes):
    rng = np.random.default_rng(seed)
    truth = np.resize([*range(n_classes), 0], 22)
    predicted = rng.permutation(np.resize([*range(n_classes), 1], 22))
    scored = [0] if n_classes == 2 else [0, 1, 2]
    scores = rng.normal(size=(22, len(scored))).round(1)

    def macro(metric, **options):
        return np.mean([metric(truth == c, predicted == c, **options) for c in scored])

    assert fold_metrics(confusion(truth, predicted, n_classes), truth, scores) == pytest.approx(
        {
            "auc": np.mean([oracle.roc_auc_score(truth == c, scores[:, c]) for c in scored]),
            "balanced_accuracy": oracle.balanced_accuracy_score(truth, predicted),
            "accuracy": oracle.accuracy_score(truth, predicted),
            "sensitivity": macro(oracle.recall_score),
            "specificity": macro(oracle.recall_score, pos_label=False),
            "ppv": macro(oracle.precision_score),
            "npv": macro(oracle.precision_score, pos_label=False),
            "f1": macro(oracle.f1_score),
            "kappa": oracle.cohen_kappa_score(truth, predicted),
        }
    )


@pytest.mark.parametrize("classes", [("AD", "CN"), ("CN", "AD"), ("MCI", "AD", "CN")])
@pytest.mark.parametrize("estimator", [LogisticRegression(), GaussianNB()])
def test_values_are_fold_means_as_in_cross_val_score(classes, estimator):
    participants, labels = people([22, 14, 17][: len(classes)])
    features = np.random.default_rng(0).normal(size=(len(labels), 3)) + (labels == "AD")[:, None]
    folds = make_folds(participants, labels, 4, 2, 0)
    model = Model("block", "model", estimator, features)
    found = score(cross_validate([model], folds, participants, labels, classes), classes)
    assert set(found["n"]) == {len(labels)}
    scored = classes[:1] if len(classes) == 2 else classes
    scorers = {
        "accuracy": "accuracy",
        "sensitivity": oracle.make_scorer(
            oracle.recall_score, labels=scored, average="macro", pos_label=None
        ),
    }
    if len(classes) == 2 or isinstance(estimator, GaussianNB):
        scorers["auc"] = "roc_auc_ovr"
    splits = [(fold.train, fold.test) for fold in folds]
    for metric, scorer in scorers.items():
        expected = cross_val_score(estimator, features, labels, cv=splits, scoring=scorer).mean()
        assert found.set_index("metric").loc[metric, "value"] == pytest.approx(expected)


def test_interval_is_nadeau_bengio_when_the_folds_disagree():
    values = np.array([0.5, 0.6, 0.7, 0.8, 0.65] * 2)
    error = np.sqrt((1 / 10 + 1 / 4) * values.var(ddof=1))
    expected = stats.t.interval(0.95, 4, values.mean(), error)
    assert interval(values, 5, 1000) == pytest.approx(expected)


@pytest.mark.parametrize(("right", "folds"), [(80, 5), (60, 5), (0, 5), (70, 1)])
def test_interval_is_wilson_when_the_folds_agree(right, folds):
    expected = stats.binomtest(right, 80).proportion_ci(method="wilson")
    assert interval(np.full(folds, right / 80), folds, 80) == pytest.approx(tuple(expected))


def test_a_model_that_never_says_positive_has_no_ppv_and_intervals_for_the_rest():
    participants, labels = people([10, 10])
    rows = {"participant": participants, "truth": labels, "predicted": "CN", "score": 0.0}
    predictions = pd.DataFrame(rows).assign(repeat=1, fold=np.resize(range(5), 20))
    found = score(predictions, ("AD", "CN")).set_index("metric")
    assert found.loc["ppv", ["value", "ci_low", "ci_high"]].isna().all()
    assert found.loc["auc", "value"] == 0.5
    assert (found["ci_high"] > found["ci_low"]).drop("ppv").all()


@pytest.mark.parametrize(
    ("diagnoses", "expected"),
    [
        (["CN", "AD"], ["AD vs CN", "MCI vs CN", "AD vs MCI", "AD vs MCI vs CN"]),
        (["younger", "older"], ["older vs younger"]),
        (["control", "dementia"], ["dementia vs control"]),
        (["Control", "Impaired"], ["Impaired vs Control"]),
        (["non-converter", "progressor"], ["progressor vs non-converter"]),
        (["0", "1"], ["1 vs 0"]),
        (["0.0", "1.0"], ["1.0 vs 0.0"]),
        (["0", "0.5", "1"], ["1 vs 0.5", "1 vs 0", "0.5 vs 0"]),
        (["CU", "SCD", "MCI"], ["MCI vs SCD", "MCI vs CU", "SCD vs CU"]),
        (["CN", "EMCI", "LMCI"], ["LMCI vs EMCI", "LMCI vs CN", "EMCI vs CN"]),
    ],
)
def test_default_tasks(diagnoses, expected):
    assert [task.name for task in plan_tasks("xiao2017", None, diagnoses)] == expected


@pytest.mark.parametrize(
    ("asked", "diagnoses", "message"),
    [
        ([["AD", "NC"]], ["AD", "CN"], "'NC', which nobody has.*AD, CN"),
        ([["AD", "AD"]], ["AD", "CN"], "different diagnoses"),
        (None, ["AD"], "has 1 at baseline"),
        (None, map(str, range(500)), "has 500 at baseline"),
    ],
)
def test_impossible_tasks_are_refused(asked, diagnoses, message):
    with pytest.raises(InputError, match=message):
        plan_tasks("xiao2017", asked, diagnoses)


def test_a_cohort_without_the_papers_blocks_is_told_how_to_choose_others():
    assert usable_blocks("xiao2017", ["texture", "csf"], {"csf", "apoe"}, "Add scans.") == ["csf"]
    with pytest.raises(InputError, match=r"has thickness. Add scans.*xiao2017: \{blocks"):
        usable_blocks("xiao2017", ["texture", "vbm"], {"thickness"}, "Add scans.")
    with pytest.raises(InputError, match=r"Add scans\.$"):
        usable_blocks("huang2017", ["intensity"], {"thickness"}, "Add scans.")


@seeded
@given(st.lists(st.tuples(st.text(), st.text()), min_size=2, max_size=5, unique=True))
def test_task_slugs_are_safe_and_distinct_file_names(pairs):
    slugs = [Task(pair).slug for pair in pairs]
    assert len({slug.lower() for slug in slugs}) == len(pairs)
    assert all(slug.isascii() and slug.replace("-", "").isalnum() for slug in slugs)
