"""The audit's search for one head under two participants, on real scans."""

from alzflow.comparison.same_scans import same_scans
from alzflow.tsv import read_tsv


def pairs(results):
    table = read_tsv(results.folder / "features" / "gm_neuromorphometrics.tsv")
    found = same_scans({"gm_neuromorphometrics": table.set_index(["participant", "month"])})
    return list(zip(found["participant"], found["other_participant"], strict=True))


def test_the_three_people_who_were_scanned_twice_are_found(miccai):
    assert pairs(miccai) == [("1003", "1023"), ("1004", "1024"), ("1018", "1038")]


def test_different_people_are_not(ixi):
    assert pairs(ixi) == []
