"""What gupta2019 scores, with its default settings, on real biomarkers and on simulated tables."""

import pandas as pd
import pytest
from alzflow.cohort.build import build_index
from alzflow.evaluation.engine import cross_validate
from alzflow.evaluation.scoring import score
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.features.blocks import write_sheet_block
from alzflow.papers.fitting import make_plan, score_headline
from alzflow.papers.plan import Request
from alzflow.settings.load import load_settings
from alzflow.simulate.download import simulate
from alzflow.simulate.options import Options
from alzflow.tsv import write_tsv
from fusion_cohort import read_sample, settings, write_tables

PAIR = {"AD": 38, "CN": 38}
NOISE_TABLES = 20


@pytest.fixture
def show(capsys):
    def printing(title, values):
        with capsys.disabled():
            print(f"\n{title}\n{values.round(3).to_string()}")

    return printing


def tables_of(cohort, blocks, folder):
    index = build_index(load_settings([], {"cohort": cohort})["cohort"], folder)
    write_tsv(pd.DataFrame(map(vars, index.visits)), folder / "visits.tsv")
    paths = {block: folder / f"{block}.tsv" for block in blocks}
    for block, path in paths.items():
        write_sheet_block(index, block, path)
    return folder / "visits.tsv", paths


def nested_auc(sample, repeats):
    """By set of features; the combination is last."""
    request = Request(sample, "nested", settings(), 5, repeats, 0)
    (trial,) = make_plan("gupta2019", request).experiments
    classes = sample.task.classes
    held_out = cross_validate(
        trial.models, trial.folds, sample.participants, sample.labels, classes
    )
    return pd.Series(
        {
            features: score(rows, classes).set_index("metric")["value"]["auc"]
            for features, rows in held_out.groupby("features", sort=False)
        }
    )


def test_real_csf_and_apoe(shared_data, tmp_path, show):
    cohort = {
        "sheet": str(shared_data / "tables" / "craig-schapiro.csv"),
        "columns": {"participant": "rownames", "diagnosis": "Class"},
        "blocks": {"csf": ["tau", "p_tau", "Ab_42"], "apoe": ["Genotype"]},
    }
    sample = read_sample(*tables_of(cohort, cohort["blocks"], tmp_path), ("Impaired", "Control"))
    auc = nested_auc(sample, repeats=5)
    show(f"gupta2019, nested AUC on Craig-Schapiro et al.'s {len(sample.labels)} people", auc)
    assert auc["apoe+csf"] >= 0.78


def test_noise_is_at_chance_but_for_the_published_threshold(tmp_path, show):
    scores = {protocol: [] for protocol in PROTOCOLS}
    for seed in range(NOISE_TABLES):
        sample = read_sample(*write_tables(tmp_path / str(seed), PAIR, 0, 0, seed))
        for protocol, found in scores.items():
            found.append(score_headline("gupta2019", sample, protocol, settings(), seed=seed))
    means = pd.DataFrame({name: pd.DataFrame(found).mean() for name, found in scores.items()})
    title = f"gupta2019, mean of {NOISE_TABLES} simulated noise tables, 76 people by 497 columns"
    show(title, means.loc[["auc", "accuracy"]])
    assert (abs(means.loc[["auc", "accuracy"], "nested"] - 0.5) <= 0.04).all()
    assert means.loc["accuracy", "published"] > 0.55


@pytest.mark.parametrize(("imaging", "fluid"), [(0.3, 1.3), (1.2, 0.4)], ids=["csf", "imaging"])
def test_fusion_keeps_up_with_whichever_block_is_best(tmp_path, show, imaging, fluid):
    cohorts = (write_tables(tmp_path / str(seed), PAIR, imaging, fluid, seed) for seed in range(6))
    auc = pd.DataFrame(nested_auc(read_sample(*files), repeats=1) for files in cohorts).mean()
    show(f"gupta2019, nested AUC of 6 simulated tables; imaging {imaging}, fluid {fluid}", auc)
    assert auc.iloc[-1] >= auc.iloc[:-1].max() - 0.03


def test_fusion_on_a_simulated_download(tmp_path, show):
    simulate(tmp_path / "download", Options(people=200, images="none"))
    blocks = ["apoe", "csf", "thickness", "volume"]
    files = tables_of({"adni": str(tmp_path / "download")}, blocks, tmp_path / "study")
    tasks = [("AD", "CN"), ("MCIc", "MCIs")]
    auc = pd.DataFrame({" vs ".join(t): nested_auc(read_sample(*files, t), 5) for t in tasks})
    show("gupta2019, nested AUC on a simulated download of 200 people", auc)
    assert (auc.iloc[-1] >= auc.iloc[:-1].max() - 0.03).all()
    assert (auc.iloc[-1] > 0.7).all()
