"""sheng2022 with its default settings: on real thicknesses, on noise and on a planted truth."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from alzflow.evaluation.scoring import score
from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.files import read_json
from alzflow.papers.fitting import conclude, make_plan, run_folds, score_headline
from alzflow.papers.plan import Request
from alzflow.papers.sample import load_sample
from regional_cohort import paper_file, write_cohort

# One table's AUC has a standard deviation of about 0.1 at this size.
NOISE_TABLES = 100


def alzflow(*arguments):
    subprocess.run([Path(sys.executable).with_name("alzflow"), *arguments], check=True)


def sample_of(study, classes, blocks):
    files = {block: study / "results" / "features" / f"{block}.tsv" for block in blocks}
    return load_sample(Task(classes), study / "results" / "cohort" / "visits.tsv", files)


def nested(sample, repeats):
    """The headline model's AUC with its interval, and what each fold chose."""
    plan = make_plan("sheng2022", Request(sample, "nested", paper_file(), 5, repeats, 0, True))
    held_out, findings = conclude(plan, run_folds(plan, sample))
    auc = score(held_out, sample.task.classes).set_index("metric").loc["auc"]
    return auc, findings.details["choices"]


def test_oasis_thickness(shared_data, tmp_path, capsys):
    (tmp_path / "config.yaml").write_text(
        f"cohort:\n  sheet: {shared_data / 'tables' / 'oasis1-thickness.csv'}\n"
        "  columns: {participant: Subject, diagnosis: Group, age: Age, sex: Gender,\n"
        "    handedness: Hand, education: Educ, icv: eTIV}\n"
        "  blocks: {thickness: ['left.*', 'right.*']}\n"
    )
    alzflow("run", tmp_path, "features")
    auc, choices = nested(sample_of(tmp_path, ("dementia", "control"), ["thickness"]), 5)
    chosen = Counter(name for choice in choices for _, name in choice["regions"])
    with capsys.disabled():
        print(f"\nOASIS-1 thickness, nested AUC\n{auc.round(3)}\n{chosen.most_common(3)}")
    assert auc["value"] >= 0.66


def test_nested_is_at_chance_on_noise(tmp_path, capsys):
    scores = {protocol: [] for protocol in PROTOCOLS}
    for seed in range(NOISE_TABLES):
        files = write_cohort(tmp_path / str(seed), {"AD": 25, "CN": 25}, 0, seed)
        sample = load_sample(Task(("AD", "CN")), *files)
        for protocol, found in scores.items():
            found.append(score_headline("sheng2022", sample, protocol, paper_file(), seed=seed))
    means = pd.DataFrame({name: pd.DataFrame(found).mean() for name, found in scores.items()})
    with capsys.disabled():
        print(f"\nMean of {NOISE_TABLES} simulated noise cohorts of 50 people and 1,011 features")
        print(means.loc[["auc", "accuracy"]].round(3))
    assert means.loc["auc", "nested"] == pytest.approx(0.5, abs=0.04)
    assert means.loc["accuracy", "published"] > means.loc["accuracy", "nested"] + 0.04


def test_a_simulated_download_gives_up_what_was_planted(tmp_path, capsys):
    alzflow("simulate", tmp_path / "download", "--people", "1000", "--images", "none")
    (tmp_path / "config.yaml").write_text("cohort: {adni: download}\n")
    alzflow(
        "run",
        tmp_path,
        *(f"results/features/{b}.tsv" for b in ("snp", "thickness", "volume")),
        "cohort",
    )
    planted = read_json(tmp_path / "download" / "truth.json")["planted"]
    sample = sample_of(tmp_path, ("AD", "CN"), ["snp", "thickness", "volume"])
    aucs, choices = {}, {}
    for name in ("snp+thickness+volume", "snp", "thickness", "volume", "thickness+volume"):
        tables = {block: sample.tables[block] for block in name.split("+")}
        auc, choices[name] = nested(replace(sample, tables=tables), 1)
        aucs[name] = auc["value"]
    fused = choices["snp+thickness+volume"]
    regions = Counter(name for choice in fused for _, name in choice["regions"])
    beside, alone = (
        Counter(name for choice in found for name in choice["snps"])
        for found in (fused, choices["snp"])
    )
    with capsys.disabled():
        print(f"\nSimulated AD vs CN, nested AUC\n{pd.Series(aucs).round(3)}")
        print(regions, f"SNPs alone: {alone}", f"Beside imaging: {beside}", sep="\n")
    places = (*planted["thickness"], *planted["volume"])
    assert all(name.endswith(places) for name, _ in regions.most_common(5))
    assert {name for name, _ in alone.most_common(4)} == set(planted["snps"])
    # The simulated SNPs follow the burden that the imaging measures, so they add little to it.
    assert {name for name, _ in beside.most_common(2)} < set(planted["snps"])
    assert aucs["snp+thickness+volume"] >= max(aucs.values()) - 0.03
