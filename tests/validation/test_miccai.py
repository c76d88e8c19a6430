"""Twelve stripped brains with manual labels, three people twice."""

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from agreement import HIPPOCAMPI, LATERAL_VENTRICLES, dice, grey_labels, mean_dice, show
from alzflow.tsv import read_tsv


@pytest.fixture(scope="module")
def scans(shared_data):
    return pd.read_csv(shared_data / "miccai2012" / "scans.csv", dtype={"scan": str})


def manual_labels(shared_data, scan):
    return nib.load(shared_data / "miccai2012" / "labels" / f"{scan}.nii.gz").get_fdata()


def test_stripped_brains_pass_and_have_no_intracranial_volume(miccai, scans):
    statuses = [miccai.status(scan) for scan in scans["scan"]]
    assert [status["failures"] for status in statuses] == [[]] * 12
    assert all(status["stripped"] for status in statuses)
    assert read_tsv(miccai.folder / "cohort" / "visits.tsv")["icv"].isna().all()


def test_overlap_with_the_manual_labels(miccai, scans, shared_data):
    rows = {}
    for scan in scans["scan"]:
        ours, theirs = miccai.labels(scan), manual_labels(shared_data, scan)
        grey = nib.load(miccai.files(scan).probseg("GM")).get_fdata() > 0.5
        rows[scan] = {
            "grey matter": dice(grey, np.isin(theirs, grey_labels(shared_data))),
            "hippocampus": mean_dice(ours, theirs, HIPPOCAMPI),
            "lateral ventricles": mean_dice(ours, theirs, LATERAL_VENTRICLES),
        }
    overlap = pd.DataFrame(rows)
    old = scans.loc[scans["age"] > 60, "scan"]
    means = pd.DataFrame({"all": overlap.mean(axis=1), "over 60": overlap[old].mean(axis=1)})
    means["under 30"] = overlap.drop(columns=old).mean(axis=1)
    show("Dice against the manual labels", means)
    show("By scan", overlap.T.assign(age=scans.set_index("scan")["age"]))
    assert means[["all", "over 60"]].ge([0.85, 0.82, 0.88], axis=0).all(axis=None)


def test_scan_and_rescan_agree(miccai, scans):
    volumes = miccai.regional()
    pairs = [volumes.loc[rows["scan"]] for _, rows in scans.groupby("person") if len(rows) == 2]
    differences = pd.concat([pair.diff().iloc[1].abs() / pair.mean() for pair in pairs])
    show("Scan-rescan difference", f"median {differences.median():.2%}")
    assert len(pairs) == 3
    assert differences.median() <= 0.02


@pytest.mark.parametrize(
    ("atlas", "left", "right"), [("brainnetome", (215, 217), (216, 218)), ("desikan", [17], [53])]
)
def test_other_atlases_find_each_hippocampus(miccai, scans, shared_data, atlas, left, right):
    overlaps = []
    for scan in scans["scan"]:
        ours, theirs = miccai.labels(scan, atlas), manual_labels(shared_data, scan)
        overlaps += [
            dice(np.isin(ours, left), theirs == 48),
            dice(np.isin(ours, right), theirs == 47),
        ]
    show(f"Hippocampus Dice of {atlas}", f"{np.mean(overlaps):.3f}")
    assert np.mean(overlaps) >= 0.6  # each atlas draws its borders its own way


def test_brainnetome_gives_246_volumes(miccai):
    volumes = miccai.regional("brainnetome")
    assert volumes.shape == (12, 246)
    assert (volumes > 0).all(axis=None)
