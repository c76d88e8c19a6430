"""A raw 1 mm head in other poses and with known changes; severe atrophy; a melon."""

import nibabel as nib
import numpy as np
import pytest
from agreement import dice, show
from altered_heads import AOMIC, OLDEST_IXI

STORED_OTHERWISE = ["flipped", "permuted", "moved", "oblique"]
TURNED_IN_THE_SCANNER = ["nodding", "leaning"]


def regional_change(altered, name):
    volumes = altered.regional()
    return (volumes.loc[name] / volumes.loc["aomic"] - 1).abs()


def test_hippocampus_overlaps_freesurfers(altered, shared_data):
    theirs = nib.load(shared_data / AOMIC / "aparc+aseg.mgz").get_fdata()
    ours = altered.labels("aomic")
    overlap = np.mean([dice(ours == 48, theirs == 17), dice(ours == 47, theirs == 53)])
    icv = altered.status("aomic")["volumes"]["icv"]
    show("AOMIC", f"hippocampus Dice {overlap:.3f}, intracranial volume {icv:.0f} ml")
    assert overlap >= 0.78


@pytest.mark.parametrize("name", STORED_OTHERWISE)
def test_storage_does_not_change_any_volume(altered, name):
    change = regional_change(altered, name)
    show(name, f"largest regional change {change.max():.2%}")
    assert change.max() <= 0.03


@pytest.mark.parametrize("name", TURNED_IN_THE_SCANNER)
def test_a_head_resampled_at_25_degrees_keeps_its_volumes(altered, name):
    # These are new voxels, like a rescan's, so the rescan's measure applies: the median.
    change = regional_change(altered, name)
    show(
        name,
        f"median {change.median():.2%}, largest {change.max():.2%} ({change.idxmax()}), "
        f"{(change <= 0.03).sum()} of {len(change)} regions within 3%",
    )
    assert change.median() <= 0.03


@pytest.mark.parametrize("name", STORED_OTHERWISE + TURNED_IN_THE_SCANNER)
def test_left_stays_left(altered, altered_heads, name):
    image = nib.load(altered.files(name).dseg("neuromorphometrics"))
    scan = nib.load(altered_heads.scans[name])
    assert image.shape == scan.shape
    np.testing.assert_allclose(image.affine, scan.affine, atol=1e-3)
    left, right = (
        nib.affines.apply_affine(image.affine, np.argwhere(image.get_fdata() == label).mean(0))
        for label in (48, 47)
    )
    assert right[0] - left[0] > 30


@pytest.mark.parametrize("name", ["shrunk10", "shrunk20"])
def test_a_shrunken_hippocampus_is_measured(altered, altered_heads, name):
    hippocampi = altered.hippocampi()
    seen = (1 - hippocampi[name] / hippocampi["aomic"]) / altered_heads.losses[name]
    icv = altered.status(name)["volumes"]["icv"] / altered.status("aomic")["volumes"]["icv"] - 1
    show(name, f"{seen:.0%} of the change is measured; intracranial volume moves {icv:.2%}")
    assert 0.7 <= seen <= 1.3
    assert abs(icv) < 0.01


def test_severe_atrophy_passes(altered, ixi):
    status, before = altered.status("atrophied"), ixi.status(OLDEST_IXI)
    show("Severe atrophy", f"{status['measures']}\n{before['volumes']} -> {status['volumes']}")
    assert status["failures"] == []
    assert status["volumes"]["brain"] < 0.85 * before["volumes"]["brain"]
    assert status["volumes"]["icv"] == pytest.approx(before["volumes"]["icv"], rel=0.03)


def test_a_melon_is_read_and_rejected(altered):
    status = altered.status("melon")
    show("Melon", " ".join(status["failures"]))
    assert status["failures"]
    assert altered.files("melon").picture.exists()
    assert "melon" not in altered.regional().index
