"""People with a few regions out of view go through everything that reads a regional block."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from alzflow.comparison.roster import HIPPOCAMPUS, LOGISTIC, Method
from alzflow.comparison.running import model_of
from alzflow.comparison.same_scans import same_scans
from alzflow.comparison.stored import recall
from alzflow.evaluation.engine import scores_of
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.papers.fitting import fit, make_request
from alzflow.papers.summary import summarise
from alzflow.prediction.applying import apply_models
from alzflow.prediction.study_data import StudyData
from alzflow.prediction.training import save_model
from alzflow.report.draw import draw
from alzflow.settings.load import load_settings, shipped
from alzflow.steps import comparison_draw
from clinical_cohort import FEW_SEARCHES
from comparison_study import Study, block, own, people
from fusion_cohort import SMALL
from sklearn.base import clone

GM, PET = BLOCKS = ["gm_neuromorphometrics", "pet_neuromorphometrics"]
HIPPOCAMPI = ["Left Hippocampus", "Right Hippocampus"]
CLASSES = ("AD", "CN")
SETTINGS = load_settings(
    [],
    {
        "evaluation": {"folds": 2, "repeats": 1, "combat": True},
        "gupta2019": SMALL,
        "sanchez2021": FEW_SEARCHES,
        "sheng2022": {
            "selection": {"gamma1": [0.1], "gamma2": [0.1]},
            "inner_folds": 2,
            "trees": 3,
            "published": {"folds": 2},
        },
    },
)
PAPERS = {name: SETTINGS[name] | {"blocks": BLOCKS} for name in ("gupta2019", "sanchez2021")}
PAPERS["sheng2022"] = SETTINGS["sheng2022"] | {"blocks": BLOCKS}
METHODS = [
    *(Method(name, "paper", BLOCKS, settings=settings) for name, settings in PAPERS.items()),
    own("mine", *BLOCKS),
    Method(HIPPOCAMPUS, "baseline", [GM], complete=False),
    Method(LOGISTIC, "baseline", BLOCKS, complete=False),
]


def write_study(folder, seed=0):
    """Two people lack a hippocampus and more. One region is never in view, one only once, and
    one never at the first site."""
    visits = people(30, seed).assign(site=np.resize(["A", "A", "B", "B"], 60))
    tables = {}
    for name in BLOCKS:
        table = block(visits, 1.0, 14, seed + len(name))
        table.iloc[:, 2:] += 8
        table = table.rename(columns=dict(zip(["x0", "x1"], HIPPOCAMPI, strict=True)))
        table.loc[[0, 1], [HIPPOCAMPI[0], "x2", "x3"]] = np.nan
        table["x13"] = table.loc[1:, "x12"] = table.loc[visits["site"] == "A", "x11"] = np.nan
        tables[name] = table
    folder.mkdir(exist_ok=True)
    return replace(Study.of(folder, visits, **tables), evaluation=SETTINGS["evaluation"])


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path)


@pytest.mark.parametrize("paper", PAPERS)
def test_a_paper_scores_everyone_and_is_drawn(study, paper):
    folder, files = study.folder / paper, (study.visits, study.blocks)
    fits = [folder / f"{protocol}.json" for protocol in PROTOCOLS]
    for protocol, path in zip(PROTOCOLS, fits, strict=True):
        fit(paper, CLASSES, protocol, PAPERS[paper], study.evaluation, 0, *files, path)
    summarise(fits, folder)
    draw(paper, fits, folder, shipped(f"papers/{paper}.printed"), study.visits, None, folder)
    scored = study.table(f"{paper}/predictions")
    assert set(scored["protocol"]) == set(PROTOCOLS)
    assert np.isfinite(scored["score"]).all()
    nested = scored[scored["protocol"] == "nested"]
    assert set(nested.groupby(["features", "model"])["participant"].nunique()) == {60}


@pytest.mark.parametrize("combat", [False, True])
@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_gaps_are_filled_from_the_training_fold_alone(study, method, combat):
    paper = method.name if method.kind == "paper" else "gupta2019"
    evaluation, files = study.evaluation | {"combat": combat}, (study.visits, study.blocks)
    request = make_request(paper, CLASSES, "nested", PAPERS[paper], evaluation, 0, *files)
    fold = request.outer_folds()[0]

    def scores(moved):
        """Of the training people, and of a held-out person with gaps."""
        tables = {name: table.copy() for name, table in request.sample.tables.items()}
        for table in tables.values():
            table.iloc[moved] += 5
            table.iloc[fold.test[0], [0, 2, 3]] = np.nan
        sample = replace(request.sample, tables=tables)
        model = model_of(method, replace(request, sample=sample))[0]
        fitted = clone(model.estimator).fit(model.inputs[fold.train], sample.labels[fold.train])
        everyone = pd.DataFrame(scores_of(fitted, model.inputs, CLASSES)).to_numpy()
        return everyone[[*fold.train, fold.test[0]]]

    before = scores([])
    assert np.isfinite(before).all()
    np.testing.assert_array_equal(scores(fold.test[1:]), before)
    assert scores(fold.train[:10])[-1] != before[-1]


def test_the_comparison_and_the_audit_keep_everyone(study):
    aucs = study.compare(*METHODS)
    assert aucs.keys() == {method.name for method in METHODS}
    assert min(aucs.values()) > 0.7
    assert len(recall(study.folder / "people.json")["labels"]) == 60
    study.audit(METHODS[3])
    assert set(study.table("audit/tests")["n"]) == {60}
    assert study.table("audit/same_scans").empty
    for name in ("compare", "audit"):
        comparison_draw.run(name, study.folder / name, False)


def test_someone_with_neither_hippocampus_leaves_the_comparison_with_a_reason(tmp_path):
    visits = people()
    volumes = block(visits).rename(columns=dict(zip(["x0", "x1"], HIPPOCAMPI, strict=True)))
    volumes.loc[0, HIPPOCAMPI] = np.nan
    labels, _ = Study.of(tmp_path, visits, **{GM: volumes}).choose(own("mine", GM), METHODS[4])
    assert len(labels) == 59
    assert HIPPOCAMPUS in recall(tmp_path / "roster.json")["left_out"]["person0000"]


@pytest.mark.parametrize("paper", PAPERS)
def test_a_saved_model_scores_new_people_and_counts_their_gaps(study, paper):
    new, path = write_study(study.folder / "new", seed=5), study.folder / "model.json"
    origins = {name: {"source": "test"} for name in BLOCKS}
    first, second = (StudyData(each.visits, each.blocks, origins) for each in (study, new))
    save_model(paper, CLASSES, PAPERS[paper], study.evaluation, 0, path, first)
    apply_models([{"path": path, "obstacle": None}], PAPERS, None, True, False, new.folder, second)
    scored = new.table("predictions")
    assert scored["probability"].notna().sum() == 60
    assert scored["imputed"][0] > scored["imputed"][4]


def test_a_cropped_copy_of_a_scan_is_still_found():
    table = block(people(), width=120).set_index(["participant", "month"])
    table.iloc[1] = table.iloc[0] + np.random.default_rng(0).normal(0, 0.05, 120)
    table.iloc[1:5, -20:] = np.nan
    found = same_scans({GM: table})
    assert found[["participant", "other_participant"]].to_numpy().tolist() == [
        ["person0000", "person0001"]
    ]
