"""The notice that quality control has cost one diagnosis more than the others."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from alzflow.cohort.index import UNDIAGNOSED, Visit
from alzflow.cohort.losses import Loss, count_losses, read_losses
from alzflow.cohort.unequal_losses import notices, p_value
from alzflow.cohort.verdicts import judge
from alzflow.cohort.views import write_views
from alzflow.report.qc_page import write_qc_page
from alzflow.workflow import paths
from alzflow.workflow.study import closing_notices
from bs4 import BeautifulSoup
from cohort_samples import index_with_scans, status, statuses
from scipy.stats import fisher_exact

FAILED = status("Poor match.")


def share_with_a_notice(groups, cohorts):
    """Each group has a size, a scan's chance of exclusion, and a range of scans for each person.

    With several scans, people's own chances vary widely, so that their scans fail together.
    """
    rng, fired = np.random.default_rng(0), 0
    for _ in range(cohorts):
        losses = []
        for name, (size, rate, (fewest, most)) in enumerate(groups):
            scans = rng.integers(fewest, most + 1, size)
            lost = rng.binomial(scans, rng.beta(rate, 1 - rate, size)) > 0
            losses += [
                Loss("t1", str(name), n, (scans == n).sum(), lost[scans == n].sum())
                for n in set(scans)
            ]
        fired += bool(notices(losses))
    return fired / cohorts


@pytest.mark.parametrize(
    "groups",
    [
        [(20, 0.1, (1, 1))] * 2,
        [(size, 0.05, (1, 1)) for size in (400, 1200, 900)],
        [(150, 0.1, (1, 3)), (150, 0.1, (2, 6))],
    ],
    ids=["small", "large", "one group has more scans"],
)
def test_equal_rates_seldom_give_a_notice(groups):
    assert share_with_a_notice(groups, 200) <= 0.06


@pytest.mark.parametrize(("size", "usual", "raised"), [(20, 0.02, 0.4), (1250, 0.02, 0.045)])
def test_unequal_rates_mostly_do(size, usual, raised):
    assert share_with_a_notice([(size, usual, (1, 1)), (size, raised, (1, 1))], 100) >= 0.8


def test_with_one_scan_each_it_is_fishers_test():
    for a, b in product((0, 1, 7, 12), repeat=2):
        table = [[a, 12 - a], [b, 30 - b]]
        tail = min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
        losses = [Loss("t1", "AD", 1, 12, a), Loss("t1", "CN", 1, 30, b)]
        assert p_value(losses) == pytest.approx(min(1, 2 * tail))


def test_evidence_adds_up_over_people_with_different_numbers_of_scans():
    losses = [Loss("t1", name, n, 1, name == "AD") for name in ("AD", "CN") for n in range(1, 7)]
    assert p_value(losses) == pytest.approx(2 * 0.5**6)


def test_a_person_counts_once_in_each_chain():
    index = index_with_scans({"a": "MCI", "b": "MCI", "c": "MCI", "d": UNDIAGNOSED})
    later = [replace(scan, month=month) for scan in index.scans[:3] for month in (6, 12)]
    visits = [Visit(*s.key, "AD" if s.key == ("a", 12) else "MCI") for s in later]
    pet = [replace(scan, modality="pet") for scan in index.scans]
    baselines = statuses(index, c=FAILED, d=FAILED)
    further = {
        "longitudinal": {s.stem: FAILED if s.participant == "a" else status() for s in later},
        "pet": statuses(index),
    }
    index = replace(index, visits=index.visits + visits, scans=index.scans + later, pet=pet)
    verdicts = judge(index, baselines, {"reject": ["sub-b_ses-M000_pet"]}, further)
    assert count_losses(index, verdicts) == [
        ("longitudinal", "AD", 2, 1, 1),
        ("longitudinal", "MCI", 2, 1, 0),
        ("pet", "MCI", 1, 2, 1),
        ("t1", "MCI", 1, 3, 1),
    ]


def test_chains_are_judged_apart():
    pet = [Loss("pet", "AD", 1, 20, 0), Loss("pet", "CN", 1, 20, 5)]
    notice, advice = notices([*pet, Loss("t1", "AD", 1, 20, 4), Loss("t1", "CN", 1, 20, 0)])
    assert "PET scans" in notice
    assert "p = 0.047" in notice
    assert "qc.accept" in advice


@pytest.mark.parametrize(
    ("name", "shown"),
    [("<b>=AD</b>", "<b>=AD</b>"), ("=1", "=1"), ("AD\x1b[2J", r"'AD\x1b[2J'")],
)
def test_the_run_and_the_qc_page_give_the_same_counts_as_text(tmp_path, name, shown):
    index = index_with_scans({f"p{n}": name if n < 20 else "CN" for n in range(40)})
    found = statuses(index, p0=FAILED, p1=FAILED, p2=FAILED, p3=FAILED)
    verdicts = judge(index, found, {"reject": ["p4", "p5"], "accept": ["p0"]})
    write_views(index, verdicts, tmp_path / paths.COHORT)
    assert read_losses(tmp_path / paths.LOSSES) == count_losses(index, verdicts)
    said = closing_notices(tmp_path, ["cohort"])[0]
    assert f"{shown} 5 of 20 (25.0%)" in said
    assert "CN 0 of 20 (0.0%)" in said
    assert not closing_notices(tmp_path, ["prepare", "results/cohort/index.json"])

    write_qc_page(index, verdicts, tmp_path)
    page = BeautifulSoup((tmp_path / "qc" / "index.html").read_bytes(), "html.parser")
    assert page.select_one("#unequal-exclusion p").text == said
