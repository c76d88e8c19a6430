"""gupta2019's protocols, outputs and settings, on simulated tables."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from alzflow.errors import InputError
from alzflow.evaluation.engine import cross_validate, fit_fold
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.papers.baseline import read_baseline
from alzflow.papers.exhibits import Results
from alzflow.papers.fitting import fit
from alzflow.papers.gupta2019.analysis import plan
from alzflow.papers.gupta2019.outputs import describe
from alzflow.papers.plan import Request
from alzflow.papers.stored import Fit
from alzflow.papers.summary import summarise
from alzflow.settings.load import shipped
from alzflow.tsv import read_tsv
from fusion_cohort import SMALL, read_sample, settings, write_tables
from sklearn.metrics import balanced_accuracy_score, roc_curve

COMBINED = "apoe+csf+gm_brainnetome+pet_brainnetome"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    sizes = {"AD": 16, "CN": 20, "MCIc": 8, "MCIs": 3}
    return write_tables(tmp_path_factory.mktemp("tables"), sizes, regions=24)


@pytest.fixture(scope="module")
def sample(files):
    loaded = read_sample(*files)
    # Gaps, so that the imputed values are put to the test too.
    for table in loaded.tables.values():
        table.iloc[::5, 0] = np.nan
    return loaded


def experiment(sample, protocol, quick=False, **changes):
    request = Request(sample, protocol, settings(**SMALL | changes), 4, 1, 0, quick)
    return plan(request).experiments[0]


def predictions(sample, protocol, quick=False):
    trial = experiment(sample, protocol, quick)
    people = sample.participants, sample.labels, sample.task.classes
    return cross_validate(trial.models, trial.folds, *people)


def changed(sample, rows, what):
    if what == "labels":
        labels = sample.labels.copy()
        labels[rows] = np.where(labels[rows] == "AD", "CN", "AD")
        return replace(sample, labels=labels)
    tables = {name: table.astype(float) for name, table in sample.tables.items()}
    for table in tables.values():
        table.iloc[rows] = np.random.default_rng(0).normal(3, 5, table.iloc[rows].shape)
    return replace(sample, tables=tables)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("what", ["features", "labels"])
def test_training_people_move_every_fit_and_held_out_people_none(sample, protocol, what):
    original = experiment(sample, protocol)
    fold = original.folds[0]

    def scores(of):
        return [
            fit_fold(model, of.labels, fold).decision_function(fixed.inputs)
            for model, fixed in zip(experiment(of, protocol).models, original.models, strict=True)
        ]

    before = scores(sample)
    for rows, same in ((fold.test, True), (fold.train[:6], False)):
        assert list(map(np.array_equal, before, scores(changed(sample, rows, what)))) == [same] * 5


def test_only_the_published_threshold_comes_from_the_held_out_people(sample):
    nested = predictions(sample, "nested", quick=True)
    assert ((nested["score"] > 0) == (nested["predicted"] == "AD")).all()
    for _, split in predictions(sample, "published").groupby(["features", "repeat"]):
        false_rate, true_rate, _ = roc_curve(split["truth"] == "AD", split["score"])
        reached = balanced_accuracy_score(split["truth"], split["predicted"])
        assert reached == pytest.approx((1 + max(true_rate - false_rate)) / 2)


def test_published_splits_hold_out_different_stratified_quarters(sample):
    folds = experiment(sample, "published", published={"repeats": 10}).folds
    assert len({frozenset(fold.test) for fold in folds}) == 10
    for fold in folds:
        assert sorted(sample.labels[fold.test]) == ["AD"] * 4 + ["CN"] * 5
        assert sorted([*fold.train, *fold.test]) == list(range(36))


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_quick_plan_is_the_first_repeat_of_the_headline_model(sample, protocol):
    whole = predictions(sample, protocol).query("features == @COMBINED and repeat == 1")
    quick = predictions(sample, protocol, quick=True)
    pd.testing.assert_frame_equal(quick, whole.reset_index(drop=True))


@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
def test_settings_reach_the_final_model(sample, kernel):
    svm = {"kernel": kernel, "degree": 2, "c": [7], "gamma": [0.2]}
    embedding = {"max_columns": 2, "trees": 4, "depth": 1, "weights": [3]}
    trial = experiment(sample, "nested", True, svm=svm, embedding=embedding, ranks=[4])
    fitted = fit_fold(trial.models[0], sample.labels, trial.folds[0])
    svc = fitted.classifier_.svm_
    assert (svc.kernel, svc.C, svc.gamma, svc.n_features_in_) == (kernel, 7, 0.2, 4)
    assert svc.degree == 2 or kernel != "poly"
    assert list(fitted.factors_) == [3] * 8 + [1] * (3 + 24 + 24)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"blocks": ["csf", "vbm"]}, "no voxels"),
        ({"svm": {"kernel": "polynomial"}}, "'polynomial' is unknown"),
        ({"ranks": []}, "gupta2019: ranks"),
    ],
)
def test_unusable_settings_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        settings(**changes)


def outputs_of(folder, visits, blocks, tasks, **evaluation):
    paths = []
    for classes in tasks:
        for protocol in PROTOCOLS:
            paths.append(folder / f"{len(paths)}.json")
            options = settings(**SMALL), {"folds": 4, "repeats": 1, **evaluation}, 0
            fit("gupta2019", classes, protocol, *options, visits, blocks, paths[-1])
    summarise(paths, folder)
    metrics = read_tsv(folder / "metrics.tsv", text=["task", "features", "model"])
    printed, people = shipped("papers/gupta2019.printed"), read_baseline(visits)
    outputs = describe(Results(list(map(Fit.load, paths)), metrics, printed, people, folder))
    return outputs, {f"{type(e).__name__} {e.number}": e for e in outputs.exhibits}, metrics


def test_printed_figures_stand_beside_the_measured_ones(tmp_path, files):
    outputs, exhibits, metrics = outputs_of(tmp_path, *files, [("AD", "CN"), ("MCIc", "MCIs")])
    assert set(exhibits) == {
        *(f"Table {number}" for number in ("2", "3", "4", "S1")),
        *(f"Chart {number}" for number in ("4", "5", "6", "6.2", "7")),
    }
    rows = {tuple(row[:3]): row[3:] for row in exhibits["Table 4"].rows}
    assert len(rows) == 5 * 7  # three stable people are too few for their task
    assert rows["AD vs CN", "csf", "F1"][0] == "93.15"
    auc = 100 * metrics.query("headline and metric == 'auc'").set_index("protocol")["value"]
    printed, published, nested = rows["AD vs CN", "Combined", "AUC"]
    assert printed == "98.33"
    assert published.startswith(f"{auc['published']:.1f} (")
    assert nested.startswith(f"{auc['nested']:.1f} (")
    assert exhibits["Table S1"].rows[-1][2].startswith(f"{auc['published']:.1f} ± ")
    assert exhibits["Table 3"].rows[0][1:4] == ["Printed", "7", "0.00316227766017"]
    assert [panel.marks[-1].y[0] for panel in exhibits["Chart 7"].panels[1::2]] == pytest.approx(
        [98.33, auc["published"], auc["nested"]]
    )
    curve = exhibits["Chart 6"].panels[0].marks[-1]
    assert 100 * np.trapezoid(curve.y, curve.x) == pytest.approx(auc["nested"], abs=1)
    assert {"task": "AD vs CN", "metric": "kappa", "value": 0.93} in outputs.printed
    assert rows["AD vs CN", "Combined", "Kappa"][0] == "93", "with no digit added"
    assert [p.marks[-1].colour == "printed" for p in exhibits["Chart 4"].panels] == [True, False]


def test_fewer_blocks_are_not_compared_with_the_papers_combination(tmp_path, files):
    blocks = {name: files[1][name] for name in ("apoe", "csf")}
    outputs, exhibits, _ = outputs_of(tmp_path, files[0], blocks, [("AD", "CN")])
    printed = {row[1]: row[3] for row in exhibits["Table 4"].rows if row[2] == "AUC"}
    assert printed == {"apoe": "90.83", "csf": "91.54", "Combined": None}
    assert not outputs.printed
    assert "Printed" not in {row[1] for row in exhibits["Table 3"].rows}
    assert "lacks these blocks: gm_brainnetome, pet_brainnetome" in " ".join(outputs.notes)


def test_one_block_and_three_classes(tmp_path, files):
    blocks = {"csf": files[1]["csf"]}
    _, exhibits, metrics = outputs_of(tmp_path, files[0], blocks, [("AD", "MCI", "CN")])
    assert set(metrics["features"]) == {"csf"}
    assert "Chart 6" not in exhibits
    assert [panel.title for panel in exhibits["Chart 5"].panels] == ["Published protocol", "Nested"]


def test_the_published_protocol_is_drawn_when_no_site_can_be_held_out(tmp_path, files):
    blocks = {"csf": files[1]["csf"]}
    _, exhibits, _ = outputs_of(tmp_path, files[0], blocks, [("AD", "CN")], hold_out_sites=True)
    assert {"Chart 6", "Chart 6.2"} & set(exhibits) == {"Chart 6.2"}
    assert [panel.title for panel in exhibits["Chart 5"].panels] == [
        "Printed",
        "Published protocol",
    ]
