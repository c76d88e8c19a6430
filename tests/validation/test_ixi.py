"""Eighty raw heads, from the sheet to xiao2017's tables."""

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from agreement import HIPPOCAMPI, dice, grey_labels, mean_dice, show
from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.papers.fitting import score_headline
from alzflow.papers.sample import load_sample
from alzflow.tsv import read_tsv
from vbm_cohort import paper_file

SHUFFLES = 20


def volume_ml(image):
    return image.get_fdata().sum() * np.prod(image.header.get_zooms()) / 1000


@pytest.fixture(scope="module")
def heads(ixi, shared_data):
    people = pd.read_csv(shared_data / "ixi" / "cohort.csv", index_col="participant")
    grey = grey_labels(shared_data)
    rows = {}
    for person in people.index:
        files = ixi.files(person)
        labelled = nib.load(shared_data / "ixi" / "labels" / f"{person}.nii.gz")
        theirs, voxel_ml = labelled.get_fdata(), np.prod(labelled.header.get_zooms()) / 1000
        mask = nib.load(files.brain_mask).get_fdata() > 0
        rows[person] = {
            "covered": mask[theirs > 0].mean(),
            "mask_dice": dice(mask, theirs > 0),
            "hippocampus_dice": mean_dice(ixi.labels(person), theirs, HIPPOCAMPI),
            "grey": volume_ml(nib.load(files.probseg("GM"))),
            "modulated": volume_ml(nib.load(files.modulated_gm)),
            "their_grey": np.isin(theirs, grey).sum() * voxel_ml,
            "their_hippocampi": np.isin(theirs, HIPPOCAMPI).sum() * voxel_ml,
            **ixi.status(person)["measures"],
        }
    return people.join(pd.DataFrame(rows).T).assign(hippocampi=ixi.hippocampi())


def test_every_head_passes_quality_control(ixi, heads):
    show("IXI quality measures", heads.loc[:, "similarity":"margin"].describe().T)
    assert len(read_tsv(ixi.folder / "cohort" / "scans.tsv")) == 80
    assert read_tsv(ixi.folder / "cohort" / "exclusions.tsv").empty


def test_brain_mask(heads):
    show("IXI brain mask", heads[["covered", "mask_dice"]].agg(["median", "min"]))
    assert heads["covered"].median() >= 0.98
    assert heads["mask_dice"].median() >= 0.92


def test_volumes_follow_the_independent_labels(heads):
    grey = heads["grey"].corr(heads["their_grey"])
    hippocampi = heads["hippocampi"].corr(heads["their_hippocampi"])
    show("IXI volumes", f"r = {grey:.3f} for grey matter, {hippocampi:.3f} for the hippocampi")
    assert grey >= 0.9
    assert hippocampi >= 0.8


def test_hippocampus_overlap(heads):
    show("IXI hippocampus Dice", heads.groupby("diagnosis")["hippocampus_dice"].mean())
    assert heads["hippocampus_dice"].mean() >= 0.78


def test_modulation_keeps_the_volume(heads):
    error = (heads["modulated"] / heads["grey"] - 1).abs()
    show("Grey matter lost or gained by modulation", f"at most {error.max():.2%}")
    assert error.max() <= 0.02


def test_older_against_younger(ixi):
    metrics = read_tsv(ixi.folder / "xiao2017" / "metrics.tsv")
    auc = metrics[metrics["headline"] & (metrics["metric"] == "auc")].set_index("protocol")
    show("Older against younger, AUC", auc[["value", "ci_low", "ci_high", "n"]])
    assert auc.loc["nested", "value"] >= 0.95
    assert (ixi.folder / "report.html").exists()


def test_shuffled_labels_are_at_chance(ixi):
    features = ixi.folder / "features"
    blocks = {"texture": features / "texture.tsv", "vbm": features / "vbm.npy"}
    sample = load_sample(Task(("older", "younger")), ixi.folder / "cohort" / "visits.tsv", blocks)
    means = {
        protocol: pd.DataFrame(
            score_headline("xiao2017", sample.shuffled(seed), protocol, paper_file(), seed=seed)
            for seed in range(SHUFFLES)
        ).mean()
        for protocol in PROTOCOLS
    }
    show(f"IXI, mean of {SHUFFLES} shuffles", pd.DataFrame(means).loc[["auc", "accuracy"]])
    assert abs(means["nested"]["auc"] - 0.5) <= 0.04
