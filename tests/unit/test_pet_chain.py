"""The PET chain on a head painted from an atlas, whose T1 derivatives are written directly."""

from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from alzflow.files import read_json, write_json
from alzflow.imaging.atlas_catalogue import ANATOMY, BUILT_IN
from alzflow.imaging.atlas_sources import read_built_in
from alzflow.imaging.outputs import FRACTION_STEP, AtlasFiles, ScanFiles
from alzflow.imaging.pet.frames import at_resolution, average
from alzflow.imaging.pet.grids import binned
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.imaging.pet.regional import regional_means
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume, transform_points
from alzflow.imaging.warp import Warp
from alzflow.steps import pet, pet_regional
from alzflow.tsv import write_tsv
from hypothesis import given, settings
from hypothesis import strategies as st
from nibabel.affines import from_matvec
from pet_samples import SETTINGS, error_mm, painted, rigid, scanned, write_interfile
from scipy import ndimage

ATLAS = BUILT_IN[ANATOMY]
COARSE = {"voxel_mm": (3.0, 3.0, 3.0), "shape": (70, 76, 64)}
MOVE = rigid(np.random.default_rng(0), 20, 100)


@dataclass
class Head:
    folder: Path
    t1: ScanFiles
    labels: Volume

    def activity(self, levels=(1.0, 0.3)):
        random = np.random.default_rng(1)
        return painted(self.labels, self.labels, ATLAS.white, ATLAS.fluid, random, levels)

    def scan(self, move=MOVE, seed=2, noise=0.1, **uptake):
        return scanned(self.activity(**uptake), move, np.random.default_rng(seed), noise, **COARSE)

    def run(self, folder, *scans, level="unstated", **changes):
        paths = [one if isinstance(one, Path) else folder / f"{id(one)}.nii" for one in scans]
        for scan, path in zip(scans, paths, strict=True):
            if scan is not path:
                scan.save(path)
        files = PetFiles(folder / "pet" / "sub-1")
        chosen = SETTINGS | changes
        pet.run(paths, [level] * len(paths), self.t1.prefix, self.folder, chosen, files.prefix)
        pet_regional.run(ANATOMY, self.t1.prefix, files.prefix, self.folder)
        return files


@pytest.fixture(scope="module")
def head(tmp_path_factory):
    """Smooth waves make it differ from the atlas, and its left from its right."""
    folder = tmp_path_factory.mktemp("head")
    atlas = read_built_in(ANATOMY)
    atlas.labels.save(folder / "anatomy_1mm.nii.gz")
    empty = pd.DataFrame({"index": [1], "name": "Empty", "tissue": "GM"})
    write_tsv(pd.concat([empty, atlas.regions]), AtlasFiles(folder, ANATOMY).regions)

    aligned = Volume(np.ones((90, 108, 90), bool), from_matvec(2 * np.eye(3), (-90, -126, -84)))
    shifts = 3 * np.sin(aligned.points()[[1, 2, 0]] / 12)
    warp = Warp(shifts.reshape(3, *aligned.shape), aligned.affine)
    to_template = rigid(np.random.default_rng(3), 12, 30)
    labels = aligned.filled(atlas.labels.nearest(warp.targets())).moved(np.linalg.inv(to_template))
    t1 = ScanFiles(folder / "sub-1")
    brain = ndimage.binary_dilation(labels.data > 0)
    labels.like(brain.astype(np.uint8)).save(t1.brain_mask)
    white = np.isin(labels.data, ATLAS.white)
    grey = ~white & ~np.isin(labels.data, (0, *ATLAS.fluid))
    for name, tissue in {"GM": grey, "WM": white}.items():
        labels.like(tissue * np.uint8(255)).save(t1.probseg(name), FRACTION_STEP)
    labels.save(t1.dseg(ANATOMY))
    warp.save(t1.warp)
    np.savetxt(t1.affine, to_template)
    write_json(t1.status, {"processed": True})
    return Head(folder, t1, labels)


@pytest.fixture(scope="module")
def scan(head):
    return head.scan()


@pytest.fixture(scope="module")
def plain(head, scan, tmp_path_factory):
    return head.run(tmp_path_factory.mktemp("plain"), scan)


def ratios(files):
    return pd.Series(read_json(files.block(f"pet_{ANATOMY}")), dtype=float)


def failures(files):
    return " ".join(read_json(files.status)["failures"])


def assert_same_ratios(files, expected, rtol):
    assert failures(files) == ""
    differences = (ratios(files) / ratios(expected) - 1).abs()
    assert differences.quantile(0.95) < rtol


def test_the_move_and_the_painted_ratios_are_recovered(head, plain):
    assert failures(plain) == ""
    brain = head.labels.like(head.labels.data > 0).points()
    assert error_mm(np.loadtxt(plain.matrix), MOVE, brain).max() < 0.5

    truth = head.activity().smoothed(np.sqrt(8**2 - 6**2) / FWHM_PER_SIGMA).data
    regions = read_built_in(ANATOMY).regions.query("tissue == 'GM'")
    means = ndimage.mean(truth, head.labels.data, regions["index"])
    assert ratios(plain).index.tolist() == ["Empty", *regions["name"]]
    assert np.isnan(ratios(plain)["Empty"])
    found = ratios(plain)[regions["name"]] / means
    assert np.quantile(np.abs(found / found.median() - 1), 0.95) < 0.02
    # The pons is painted at 0.3, and loses a little to the fluid around it.
    assert 0.27 < 1 / found.median() < 0.31


def test_the_derivative_lies_on_the_t1s_grid_and_says_how_it_was_made(head, plain):
    image, mask = nib.load(plain.suvr), nib.load(head.t1.brain_mask)
    np.testing.assert_array_equal(image.affine, mask.affine)
    assert not image.get_fdata()[mask.get_fdata() == 0].any()
    sidecar = read_json(plain.sidecar)
    assert [sidecar[key] for key in ("ReferenceRegion", "SourceFWHM", "FWHM")] == ["pons", 6, 8]
    assert plain.picture.stat().st_size > 10_000


@pytest.mark.parametrize(("reference", "labels"), [("cerebellum", (38, 39)), ("brain", None)])
def test_another_reference_region_has_a_mean_of_one(head, scan, tmp_path, reference, labels):
    suvr = nib.load(head.run(tmp_path, scan, reference=reference).suvr).get_fdata()
    tissue = ~np.isin(head.labels.data, (0, *ATLAS.fluid))
    inside = np.isin(head.labels.data, labels) if labels else tissue
    assert suvr[inside].mean() == pytest.approx(1, abs=0.005)


def test_units_storage_and_level_change_no_ratio(head, scan, plain, tmp_path):
    smooth = scan.smoothed(np.sqrt(8**2 - 6**2) / FWHM_PER_SIGMA)
    image = nib.Nifti1Image(smooth.data * 3e4, smooth.affine)
    image.as_reoriented([[2, -1], [0, 1], [1, -1]]).to_filename(tmp_path / "uniform.nii")
    files = head.run(tmp_path, tmp_path / "uniform.nii", level="uniform 8 mm")
    assert_same_ratios(files, plain, 0.005)
    assert read_json(files.status)["level"] == "uniform 8 mm"


def test_frames_between_which_the_head_moved_give_the_still_image(head, scan, plain, tmp_path):
    random, activity = np.random.default_rng(4), head.activity()
    moves = [MOVE @ rigid(random, 3, 4) for _ in range(3)]
    frames = [activity.moved(move).resampled(scan, order=3).data for move in moves]
    files = head.run(tmp_path, scan.like(np.stack([*frames[:2], scan.data, frames[2]], axis=-1)))
    assert_same_ratios(files, plain, 0.02)
    status = read_json(files.status)
    assert status["frames"] == 4
    assert 4 < status["measures"]["motion_mm"] < 7


@pytest.mark.parametrize("padded", [False, True])
def test_regions_beyond_the_field_of_view_are_missing(head, tmp_path, padded):
    whole = head.scan(np.loadtxt(head.t1.affine))
    cut = whole.like(whole.data * (np.arange(64) < 45) if padded else whole.data[..., :45])
    files = head.run(tmp_path, cut)
    assert "Share of the brain in view" in failures(files)
    found = ratios(files)
    assert found.filter(like="superior_parietal").isna().tolist() == [True, True]
    assert found.filter(like="Hippocampus").notna().tolist() == [True, True]


def reversed_axes(scan, *axes):
    return scan.like(np.flip(scan.data, axes))


def noise_like(scan):
    return np.random.default_rng(5).random(scan.shape, np.float32)


WRONG = {
    "amyloid-free": (lambda head, _: head.scan(levels=(0.5, 1)), "White over grey"),
    "amyloid-laden": (lambda head, _: head.scan(levels=(1, 1)), "White over grey"),
    "noise": (lambda _, scan: scan.like(noise_like(scan)), "Match to the T1"),
    "voxel size": (lambda _, scan: scan.moved(np.diag([1.2, 1.2, 1.2, 1])), "Match to the T1"),
    "mirrored": (lambda _, scan: reversed_axes(scan, 0), "mirror image"),
    "upside down": (lambda _, scan: reversed_axes(scan, 0, 2), "Tilt"),
    "no pons": (lambda _, scan: scan.like(scan.data * (np.arange(64) > 24)), "reference"),
    "bad frame": (
        lambda _, scan: scan.like(np.stack([noise_like(scan), scan.data], axis=-1)),
        "Agreement of the frames",
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_image_fails(head, scan, tmp_path, name):
    make, reason = WRONG[name]
    files = head.run(tmp_path, make(head, scan))
    assert reason in failures(files)
    assert files.picture.exists()


@pytest.mark.parametrize("axes", [(1, 2), (0, 1, 2)])
def test_the_axes_of_a_format_without_orientation_are_found(head, scan, plain, tmp_path, axes):
    path = write_interfile(tmp_path / "pet.i", np.flip(scan.data, axes), mm=3)
    assert_same_ratios(head.run(tmp_path, path), plain, 0.01)


def test_without_orientation_a_symmetric_image_is_refused(head, tmp_path):
    activity = head.activity().moved(np.loadtxt(head.t1.affine))
    both = activity.data + activity.moved(np.diag([-1, 1, 1, 1])).resampled(activity).data
    path = write_interfile(tmp_path / "pet.i", both, mm=2)
    assert "left cannot be told from right" in failures(head.run(tmp_path, path))


def test_a_bad_candidate_gives_way_and_leaves_no_older_result(head, scan, tmp_path):
    (tmp_path / "bad.nii").write_bytes(b"no image")
    files = head.run(tmp_path, tmp_path / "bad.nii", scan)
    status = read_json(files.status)
    assert (status["candidate"], status["failures"]) == (1, [])
    assert "damaged" in status["passed_over"][0]["reason"]
    assert str(tmp_path) not in files.status.read_text()
    head.run(tmp_path, tmp_path / "bad.nii")
    assert sorted(files.prefix.parent.iterdir()) == [files.block(f"pet_{ANATOMY}"), files.status]
    assert ratios(files).empty


def test_a_pet_without_a_processed_t1_says_so(head, scan, tmp_path):
    t1 = ScanFiles(tmp_path / "sub-2")
    write_json(t1.status, {"processed": False})
    assert "T1 could not be processed" in failures(Head(head.folder, t1, None).run(tmp_path, scan))


@pytest.mark.parametrize("fwhm_mm", [3, 6, 8])
def test_a_point_source_ends_8_mm_wide(fwhm_mm):
    point = Volume(np.zeros((41, 41, 31), np.float32), np.diag([1.2, 1.2, 1.6, 1]))
    point.data[20, 20, 15] = 1
    seen = point.like(point.smoothed(fwhm_mm / FWHM_PER_SIGMA).data + 1e-9)
    spread = at_resolution(average([seen]).image, fwhm_mm, 8).values
    places = spread.like(np.ones(spread.shape, bool)).points()
    widths = np.sqrt(np.diag(np.cov(places, aweights=spread.data.ravel(), ddof=0)))
    np.testing.assert_allclose(widths * FWHM_PER_SIGMA, 8, atol=0.15)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.tuples(*[st.floats(0.7, 5)] * 3), st.integers(0, 99))
def test_binning_keeps_a_ramp_in_its_place(spacing, seed):
    affine = rigid(np.random.default_rng(seed), 40, 50) @ np.diag([*spacing, 1])
    grid = Volume(np.ones((13, 12, 11), bool), affine)
    small = binned(grid.filled(grid.points().sum(axis=0)), 4)
    centres = transform_points(small.affine, np.indices(small.shape).reshape(3, -1))
    np.testing.assert_allclose(small.data.ravel(), centres.sum(axis=0), atol=1e-3)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(1, 12), unique=True), st.integers(0, 99))
def test_each_mean_is_its_own_regions_or_missing(numbers, seed):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 9, 200)
    suvr = random.uniform(0.5, 2, 200) * (random.random(200) > 0.08)
    for number, mean in zip(numbers, regional_means(suvr, labels, numbers), strict=True):
        own = suvr[labels == number]
        covered = own.size and np.count_nonzero(own) >= 0.9 * own.size
        assert mean == (pytest.approx(own[own > 0].mean(), abs=1e-4) if covered else None)
