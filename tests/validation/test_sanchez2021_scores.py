"""What sanchez2021 scores and chooses, on real biomarkers and on simulated tables."""

from collections import Counter

import pandas as pd
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.papers.fitting import fit, score_headline
from alzflow.papers.stored import Fit
from alzflow.simulate.download import simulate
from alzflow.simulate.options import Options
from clinical_cohort import OWN_TASK, PAPER_GROUPS, paper_settings, sample_of, write_cohort
from test_gupta2019_scores import tables_of

NOISE_TABLES, NOISE_SEARCHES = 20, 10
PLANTED_SEARCHES = 60
# What the simulated disease changes, strongly enough to be found.
PLANTED = {"abeta42", "tau", "ptau", "allele1", "allele2"}
PLANTED_TESTS = ("MMSE", "CD", "ADAS", "FAQ", "LDEL", "LIMM", "RAVLT", "AVDEL", "TRAB", "CATANIM")


def test_real_biomarkers(shared_data, tmp_path, capsys):
    sheet = shared_data / "tables" / "craig-schapiro.csv"
    blocks = {"csf": ["tau", "p_tau", "Ab_42"], "apoe": ["Genotype"], "clinical": ["age", "male"]}
    taken = {"rownames", "Class"}.union(*blocks.values())
    blocks["analytes"] = [name for name in pd.read_csv(sheet, nrows=0) if name not in taken]
    columns = {"participant": "rownames", "diagnosis": "Class"}
    files = tables_of({"sheet": str(sheet), "columns": columns, "blocks": blocks}, blocks, tmp_path)
    sample = sample_of(files, ("Impaired", "Control"))
    scores = score_headline("sanchez2021", sample, "nested", paper_settings())
    with capsys.disabled():
        print(
            f"\nsanchez2021 on Craig-Schapiro et al.'s {len(sample.labels)} people and "
            f"{len(sample.columns(sample.blocks))} features: nested AUC {scores['auc']:.3f}, "
            f"balanced accuracy {scores['balanced_accuracy']:.3f}"
        )
    assert len(sample.labels) == 333
    assert scores["auc"] >= 0.82


def test_nested_is_at_chance_on_noise_and_the_published_folds_are_not(tmp_path, capsys):
    settings = paper_settings(searches=NOISE_SEARCHES)
    scores = {protocol: [] for protocol in PROTOCOLS}
    for seed in range(NOISE_TABLES):
        sample = sample_of(write_cohort(tmp_path / str(seed), PAPER_GROUPS, 0, seed, 925))
        for protocol, found in scores.items():
            found.append(score_headline("sanchez2021", sample, protocol, settings, seed=seed))
    means = pd.DataFrame({name: pd.DataFrame(found).mean() for name, found in scores.items()})
    with capsys.disabled():
        print(
            f"\nsanchez2021, mean of {NOISE_TABLES} simulated noise tables of 103 people by 927 "
            f"features, with {NOISE_SEARCHES} searches in place of 300"
        )
        print(means.loc[["auc", "balanced_accuracy"]].round(3))
    assert (abs(means.loc[["auc", "balanced_accuracy"], "nested"] - 0.5) <= 0.04).all()
    assert means.loc["auc", "published"] > 0.65


def test_the_planted_features_of_a_simulated_download_are_chosen_most(tmp_path, capsys):
    simulate(tmp_path / "download", Options(people=300, images="none"))
    blocks = ["apoe", "clinical", "cognitive", "csf"]
    files = tables_of({"adni": str(tmp_path / "download")}, blocks, tmp_path / "study")
    settings, stored = paper_settings(searches=PLANTED_SEARCHES), tmp_path / "fit.json"
    fit("sanchez2021", OWN_TASK.classes, "nested", settings, {}, 0, *files, stored)
    leaders = {}
    for name, record in Fit.load(stored).details["sets"].items():
        shares = Counter()
        for fold in record["selections"]:
            shares.update(dict(zip(fold["winning"], fold["frequency"], strict=True)))
        leaders[name] = [record["features"][at] for at, _ in shares.most_common(3)]
    with capsys.disabled():
        print(f"\nsanchez2021 on a simulated download, {PLANTED_SEARCHES} searches: {leaders}")
    assert all(feature.startswith(PLANTED_TESTS) for feature in leaders["D1"])
    assert {"CDRSB"} <= set(leaders["D2"]) <= {"CDRSB", "CDGLOBAL", *PLANTED}
    assert set(leaders["D3"]) <= PLANTED
