"""A fit whose folds ran in separate jobs is the very same fit."""

import clinical_cohort
import fusion_cohort
import intensity_cohort
import pytest
import regional_cohort
import vbm_cohort
from alzflow.errors import InputError
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.papers import fitting
from alzflow.papers.registry import PAPERS
from alzflow.papers.stored import Fit
from alzflow.settings.load import load_settings
from alzflow.tsv import read_tsv, write_tsv

GROUPS = {"AD": 9, "CN": 9}
ONE_CHOICE = {"svm": {"c": [1], "gamma": [1]}, "inner_folds": 2}
SETTINGS = {
    "gupta2019": ONE_CHOICE
    | {
        "ranks": [2],
        "embedding": {"trees": 2, "weights": [1]},
        "published": {"repeats": 3, "folds": 2},
    },
    "huang2017": {
        "sweeps": {"t_s": [0.65, 0.95], "t_h": [0.5], "w": [5]},
        "inner_folds": 2,
        "published": {"folds": 3, "inner_folds": 2},
    },
    "sanchez2021": {
        "searches": 2,
        "search": {"generations": [2, 2]},
        "selection": {"repeats": 1},
        "inner_folds": 2,
        "published": {"folds": 3},
    },
    "sheng2022": {
        "selection": {"gamma1": [0.1], "gamma2": [0.3]},
        "c": [1],
        "trees": 2,
        "inner_folds": 2,
        "published": {"folds": 3},
    },
    "xiao2017": ONE_CHOICE | {"selection": {"k": [1]}, "published": {"folds": 3, "repeats": 1}},
}


def cohort(paper, folder):
    if paper == "huang2017":
        visits = intensity_cohort.courses([24, 36, None, None] * 4)
        scans = intensity_cohort.brains(visits, lambda name, month: 0)
        return intensity_cohort.write_cohort(folder, visits, scans)
    if paper == "gupta2019":
        visits, blocks = fusion_cohort.write_tables(folder, GROUPS, regions=12)
        return visits, {name: blocks[name] for name in ("csf", "gm_brainnetome")}
    if paper == "sheng2022":
        visits, blocks = regional_cohort.write_cohort(folder, GROUPS, n_snps=8)
        return visits, {"snp": blocks["snp"]}
    if paper == "xiao2017":
        visits, blocks = vbm_cohort.write_cohort(folder, GROUPS)
        return visits, {"vbm": blocks["vbm"]}
    return clinical_cohort.write_cohort(folder, GROUPS)


def arguments(paper, protocol, folder, folds=3):
    visits, blocks = cohort(paper, folder)
    return {
        "paper": paper,
        "classes": ["MCIc", "MCIs"] if paper == "huang2017" else list(GROUPS),
        "protocol": protocol,
        "settings": load_settings([], {paper: SETTINGS[paper]})[paper],
        "evaluation": {"folds": folds, "repeats": 1},
        "seed": 3,
        "visits": visits,
        "blocks": blocks,
    }


def run_shares(given, folder, count):
    shares = [folder / f"{number}-of-{count}" for number in range(1, count + 1)]
    for share in shares:
        fitting.fit_share(**given, share=share.name, output=share)
    return shares


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("paper", PAPERS)
def test_gathered_shares_give_the_same_bytes(paper, protocol, tmp_path, monkeypatch):
    given = arguments(paper, protocol, tmp_path)
    fitting.fit(**given, output=tmp_path / "whole/fit.json")
    shares = run_shares(given, tmp_path, 2)
    monkeypatch.delattr(fitting, "run_fold")  # gathering runs no fold again
    fitting.fit(**given, output=tmp_path / "split/fit.json", shares=shares)
    whole = Fit.load(tmp_path / "whole/fit.json")
    assert whole.details
    assert whole.design in (
        "1 \N{MULTIPLICATION SIGN} 3 folds",
        "3 \N{MULTIPLICATION SIGN} 1 folds",
    )
    assert contents(tmp_path / "split") == contents(tmp_path / "whole")


def test_shares_may_outnumber_the_folds_and_none_may_be_missing(tmp_path):
    given = arguments("gupta2019", "nested", tmp_path, folds=2)
    shares = run_shares(given, tmp_path, 3)
    fitting.fit(**given, output=tmp_path / "fit.json", shares=shares)
    assert len(Fit.load(tmp_path / "fit.json").details["choices"]) == 2
    with pytest.raises(KeyError):
        fitting.fit(**given, output=tmp_path / "fit.json", shares=shares[1:])


@pytest.mark.parametrize("changed", ["seed", "settings", "visits"])
def test_a_share_left_by_another_run_is_refused(changed, tmp_path):
    """`--rerun-triggers mtime` keeps such a share, whose folds need not fit with the others."""
    given = arguments("gupta2019", "nested", tmp_path, folds=2)
    write_tsv(read_tsv(given["visits"])[1:], tmp_path / "fewer.tsv")
    before = {
        "seed": 4,
        "settings": given["settings"] | {"ranks": [3]},
        "visits": tmp_path / "fewer.tsv",
    }
    shares = run_shares(given, tmp_path, 2)
    fitting.fit_share(**given | {changed: before[changed]}, share="2-of-2", output=shares[1])
    with pytest.raises(InputError, match="other settings or people") as refusal:
        fitting.fit(**given, output=tmp_path / "fit.json", shares=shares)
    assert [str(share) in str(refusal.value) for share in shares] == [False, True]
    assert not (tmp_path / "fit.json").exists()


def test_a_task_that_cannot_run_is_skipped_with_its_reason(tmp_path):
    given = arguments("gupta2019", "nested", tmp_path, folds=10)
    fitting.fit(**given, output=tmp_path / "fit.json", shares=run_shares(given, tmp_path, 2))
    assert "too few people" in Fit.load(tmp_path / "fit.json").skipped
