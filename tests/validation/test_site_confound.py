"""A planted site confound: the audit flags it, and either site setting takes its score away."""

import numpy as np
from comparison_study import Study, block, own, paper, people


def confounded_sites(sites=10, size=20, width=30):
    """No disease shows, but each site has its own offsets, and 90% of one class."""
    visits = people(sites * size // 2)
    site, seat = np.divmod(visits.index, size)
    visits["site"] = [f"site {number}" for number in site]
    visits["diagnosis"] = np.where((seat < 0.9 * size) == (site % 2 == 0), "AD", "CN")
    thickness = block(visits, width=width)
    thickness.iloc[:, 2:] += np.random.default_rng(2).normal(size=(sites, width))[site]
    return visits, thickness


def test_it_is_flagged_and_collapses(tmp_path, capsys):
    visits, thickness = confounded_sites()
    study = Study.of(tmp_path, visits, thickness=thickness)
    assert "The groups differ in site in AD vs CN." in study.audit()
    methods = own("lda", "thickness"), paper("xiao2017", "thickness", inner_folds=2)
    aucs = {}
    for setting in ("neither", "hold_out_sites", "combat"):
        study.evaluation = {"folds": 5, "repeats": 1, setting: True}
        aucs[setting] = study.compare(*methods)
        with capsys.disabled():
            print(f"\nSimulated site confound, {setting}:", aucs[setting])
    assert [len(found) for found in aucs.values()] == [2, 2, 2]
    assert min(aucs.pop("neither").values()) > 0.75
    assert all(auc < 0.6 for found in aucs.values() for auc in found.values())
