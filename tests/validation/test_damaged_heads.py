"""Faults that must be mended or refused with their cause, and fits that are forced to be wrong."""

from functools import partial
from itertools import repeat
from unittest import mock

import damaged_heads as damage
import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from agreement import show
from alzflow.features.regional import grey_regions
from alzflow.imaging import chain
from alzflow.imaging.outputs import AtlasFiles
from head_draws import Head
from in_process import ATLAS, measure, side_by_side
from nibabel.affines import from_matvec

# Of the half that nothing was tuned on: an older head and a younger one.
OLDER, YOUNGER = 1, 41
MENDED = ["z_scored", "z_scored_with_its_air", "mp2rage_noise"]
CAUSES = {
    "lost_slices": "without signal",
    "nan_slices": "without signal",
    "void": "without signal",
    "thick_slices": "thick slices",
    "ghosting": "Ghosting",
    "motion": "Ghosting|Contrast to noise",
}
CUT = ["top_cut_off", "top_blanked"]
# How far the affine fit is moved, in mm, and the factor that takes its outline to the scalp.
FORCED = [(10, 1), (15, 1), (20, 1), (30, 1), (0, 0.85)]


@pytest.fixture(scope="module")
def people(shared_data):
    people = pd.read_csv(shared_data / "ixi" / "cohort.csv")
    return people.sort_values(["diagnosis", "participant"])["participant"].iloc[[OLDER, YOUNGER]]


def changes(result, ixi, person):
    before = np.array([ixi.status(person)["volumes"]["gm"], ixi.hippocampi()[person]])
    gm, hippocampi = np.array([result["gm"], result["hippocampi"]]) / before - 1
    return result | {"gm": gm, "hippocampi": hippocampi}


@pytest.fixture(scope="module")
def damaged(ixi, people, resources, shared_data):
    person, kinds = people.iloc[0], [*MENDED, *CAUSES, *CUT, "noise"]
    head = Head(nib.load(shared_data / "ixi" / "t1" / f"{person}.nii.gz"), ixi.files(person))
    images = [
        nib.Nifti1Image(
            getattr(damage, kind)(head, np.random.default_rng(0)).astype("f4"),
            np.diag([*head.spacing, 1]),
        )
        for kind in kinds
    ]
    results = side_by_side(measure, images, repeat(resources))
    rows = {kind: changes(one, ixi, person) for kind, one in zip(kinds, results, strict=True)}
    table = pd.DataFrame.from_dict(rows, orient="index")
    show("Damaged", table[["gm", "hippocampi", "reasons"]].round(3).to_string())
    return table


@pytest.mark.parametrize("kind", MENDED)
def test_other_intensities_give_the_same_volumes(damaged, kind):
    assert damaged.loc[kind, "failures"] == []
    assert (damaged.loc[kind, ["gm", "hippocampi"]].abs() <= [0.04, 0.05]).all()


@pytest.mark.parametrize("kind", CAUSES)
def test_damage_is_refused_with_its_cause(damaged, kind):
    assert damaged["reasons"].str.contains(CAUSES[kind])[kind]


def test_noise_is_refused_or_harmless(damaged):
    noisy = damaged.loc["noise"]
    assert "Contrast to noise" in noisy["reasons"] or abs(noisy["hippocampi"]) <= 0.05


@pytest.mark.parametrize("kind", CUT)
def test_a_region_that_is_cut_is_missing(damaged, ixi, people, resources, shared_data, kind):
    person = people.iloc[0]
    head = Head(nib.load(shared_data / "ixi" / "t1" / f"{person}.nii.gz"), ixi.files(person))
    labels = nib.as_closest_canonical(nib.load(ixi.files(person).dseg(ATLAS))).get_fdata()
    beyond = np.arange(labels.shape[2]) >= damage.first_lost_slice(head)
    regions = grey_regions(AtlasFiles(resources / "atlases", ATLAS))
    lost = pd.Series(
        {name: beyond[np.nonzero(labels == number)[2]].mean() for name, number in regions.items()}
    )
    missing = pd.Series(damaged.loc[kind, "regions"]).isna()
    show(kind, f"{missing.sum()} regions missing; the rest lack at most {lost[~missing].max():.1%}")
    assert lost.max() > 0.1
    assert lost[~missing].max() < 0.02
    assert not missing["Left_Hippocampus"]


def test_a_pet_is_no_t1(resources, shared_data):
    result = measure(shared_data / "fdg-template" / "TEMPLATE_FDGPET_100.nii", resources)
    show("The FDG template as a T1", result["reasons"])
    assert "Match to the template" in result["reasons"]


def forced(resources, path, seed, distance_mm, scale):
    direction = np.random.default_rng(seed).normal(size=3)
    shift = distance_mm * direction / np.linalg.norm(direction) + (1 - scale) * np.r_[0, -20, 10]
    found, wrong = chain.find_affine, from_matvec(scale * np.eye(3), shift)
    with mock.patch.object(chain, "find_affine", lambda *arguments: wrong @ found(*arguments)):
        return measure(path, resources)


def test_no_wrong_fit_passes_with_wrong_hippocampi(ixi, people, resources, shared_data):
    cases = [(person, *fault) for person in people for fault in FORCED]
    names, distances, scales = zip(*cases, strict=True)
    paths = [shared_data / "ixi" / "t1" / f"{name}.nii.gz" for name in names]
    results = side_by_side(partial(forced, resources), paths, range(len(cases)), distances, scales)
    table = pd.DataFrame(map(changes, results, repeat(ixi), names), cases)
    show("Forced fits", table[["gm", "hippocampi", "reasons"]].round(3).to_string())
    assert (table.loc[table["reasons"] == "", "hippocampi"].abs() <= 0.1).all()
    assert table["reasons"].iloc[np.less(scales, 1)].str.contains("outside the skull").all()
