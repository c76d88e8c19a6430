"""A model of half of the IXI heads, older against younger, is applied to the other half."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from alzflow.evaluation.engine import Column
from alzflow.prediction.card import Card
from alzflow.prediction.saved import SavedModel
from alzflow.prediction.scoring import score_people
from alzflow.prediction.study_data import StudyData
from alzflow.prediction.training import final_request, fit_model
from alzflow.prediction.validation import external_metrics
from alzflow.settings.load import load_settings
from alzflow.tsv import read_tsv
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score


def half(whole, study, people):
    """A copy of the study keeps its processed scans, each of which used no other head."""
    shutil.copytree(whole, study)
    (study / "half.txt").write_text("\n".join(people))
    settings = yaml.safe_load((study / "config.yaml").read_text())
    settings["cohort"]["participants"] = "half.txt"
    (study / "config.yaml").write_text(yaml.safe_dump(settings))
    return study


@pytest.fixture(scope="module")
def halves(ixi, tmp_path_factory):
    folder = tmp_path_factory.mktemp("halves")
    visits = read_tsv(ixi.folder / "cohort" / "visits.tsv")
    people = visits.sort_values(["diagnosis", "participant"])["participant"]
    studies = [half(ixi.folder.parent, folder / f"half{n}", people[n::2]) for n in (0, 1)]
    alzflow = Path(sys.executable).with_name("alzflow")
    subprocess.run([alzflow, "predict", *studies, "--paper", "xiao2017"], check=True)
    yield [study / "results" for study in studies]
    shutil.rmtree(folder)


def test_the_other_half_is_classified(halves):
    scored = read_tsv(halves[1] / "predict" / "predictions.tsv")
    trained = read_tsv(halves[0] / "cohort" / "visits.tsv")["participant"]
    assert len(scored) == len(trained) == 40
    assert not scored["participant"].isin(trained).any()
    measured = roc_auc_score(scored["truth"] == "older", scored["probability"])
    auc = read_tsv(halves[1] / "predict" / "metrics.tsv").set_index("metric").loc["auc"]
    print(f"AUC {measured:.3f} ({auc['ci_low']:.3f} to {auc['ci_high']:.3f})")
    assert (auc["value"], auc["n"]) == (pytest.approx(measured), 40)
    assert measured >= 0.90


def test_scores_are_the_same_after_saving_and_loading(halves):
    (path,) = (halves[0] / "xiao2017" / "models").glob("*.json")
    card, settings = Card.load(path), load_settings([])
    files = {"texture": "features/texture.tsv", "vbm": "features/vbm.npy"}
    first, second = (
        StudyData(
            results / "cohort" / "visits.tsv",
            {block: results / file for block, file in files.items() if block in blocks},
            {block: {"source": "scans"} for block in files},
        )
        for results, blocks in zip(halves, (files, card.blocks), strict=True)
    )
    request = final_request(
        card.paper, card.classes, settings[card.paper], settings["evaluation"], 0, first
    )
    never_saved, estimator = fit_model(card, request, first)
    written = read_tsv(halves[1] / "predict" / "predictions.tsv")["score"]
    np.testing.assert_allclose(written, score_people(never_saved, second)[0]["score"], atol=1e-12)

    # The estimator holds its own study's voxels, so it can score that study alone.
    loaded = score_people(SavedModel.load(path), first)[0]["score"]
    own = estimator.decision_function(request.sample.matrix([*map(Column._make, card.columns)]))
    sign = 1 if estimator.classes_[1] == card.classes[0] else -1
    print(f"Largest difference from the estimator: {np.abs(loaded - sign * own).max():.1e}")
    np.testing.assert_allclose(loaded, sign * own, atol=1e-4)


@pytest.mark.parametrize("separation", [0, 1.8])
def test_the_intervals_of_an_external_validation_cover(separation, monkeypatch):
    """Scores are normal in either class, so the true values are known."""
    monkeypatch.setattr("alzflow.prediction.validation.RESAMPLES", 200)
    ill = np.arange(40) < 15
    truth = {"auc": ndtr(separation / 2**0.5), "balanced_accuracy": ndtr(separation / 2)}
    random, covered = np.random.default_rng(0), []
    for _ in range(150):
        scores = random.normal(separation * (ill - 0.5))
        people = {"participant": range(40), "truth": np.where(ill, "a", "b"), "score": scores}
        people["predicted"] = np.where(scores > 0, "a", "b")
        table = external_metrics(pd.DataFrame(people), ["a", "b"]).set_index("metric")
        covered.append([table["ci_low"][m] <= truth[m] <= table["ci_high"][m] for m in truth])
    print(f"Coverage of AUC and balanced accuracy: {np.mean(covered, axis=0)}")
    assert np.mean(covered, axis=0).min() >= 0.90
