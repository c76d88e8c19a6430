"""Baselines and follow-ups of simulated heads, on a coarse grid."""

import nibabel as nib
import numpy as np
import pytest
from alzflow.imaging.longitudinal import scale
from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.outputs import INTENSITY_STEP, GridFiles
from alzflow.imaging.longitudinal.stored import read_steps
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.volume import Volume
from alzflow.simulate import heads, planted
from alzflow.simulate.anatomy import centres
from deformations import tilt
from hypothesis import given, settings
from hypothesis import strategies as st
from nibabel.affines import from_matvec
from PIL import Image
from scipy import ndimage
from visits import Clinic


def scan(visit, atrophy=0.3, person=1):
    """Every visit has its own pose, shading and noise."""
    random = np.random.default_rng(visit)
    head = heads.Head.draw(np.random.default_rng(person))
    image = heads.acquire(heads.t1_signal(head, random, atrophy, 3.0), random)
    return nib.Nifti1Image(image.data, image.affine)


def altered(change):
    image = scan(0)
    return nib.Nifti1Image(change(image.get_fdata()).astype(np.float32), image.affine)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory, template_folder):
    return Clinic(tmp_path_factory.mktemp("clinic"), template_folder, voxel_mm=3)


@pytest.fixture(scope="module")
def grid(clinic):
    return Grid.load(GridFiles(clinic.grid))


@pytest.fixture(scope="module")
def baseline(clinic):
    return clinic.baseline(b"not an image", scan(0))


@pytest.fixture(scope="module")
def rescan(clinic, baseline):
    return clinic.follow(baseline, scan(1))


def test_the_baseline_has_the_templates_histogram_from_0_to_100(baseline, grid):
    assert baseline.outcome["candidate"] == 1
    data = baseline.data
    assert not data[~grid.mask.data].any()
    brain = data[data > 0]
    assert brain.size > 0.9 * grid.mask.data.sum()
    np.testing.assert_allclose(np.percentile(brain, range(10, 100, 10)), grid.landmarks[1:-1], 0.01)
    assert brain.max() == pytest.approx(100)
    assert 0.001 <= np.mean(brain == brain.max()) < 0.002


def test_the_baseline_agrees_with_the_chains_aligned_brain(baseline, grid):
    chains = Volume.load(ScanFiles(baseline.prefix).affine_t1).resampled(grid.mask).data
    inner = ndimage.binary_erosion(baseline.data > 0, iterations=2)
    assert np.corrcoef(chains[inner], baseline.data[inner])[0, 1] > 0.97


def test_the_stored_bytes_are_the_volume(baseline, grid):
    steps = read_steps(baseline.volume, grid.mask)
    assert steps.dtype == np.uint8
    np.testing.assert_allclose(steps * INTENSITY_STEP, baseline.data[grid.mask.data], atol=1e-4)


@pytest.mark.parametrize("unit", [1e-12, 1e20])
def test_the_same_scan_stored_otherwise_gives_the_baselines_volume(clinic, baseline, unit):
    image = altered(lambda data: data * unit).as_reoriented([[2, -1], [0, 1], [1, -1]])
    shift = from_matvec(np.eye(3), (100, -40, 0))
    visit = clinic.follow(baseline, nib.Nifti1Image(image.dataobj, shift @ image.affine))
    assert np.abs(visit.change_from(baseline)).mean() < 0.1
    assert visit.distance_mm(np.loadtxt(baseline.affine) @ np.linalg.inv(shift)) < 0.05


def test_another_coil_and_contrast_are_undone(clinic, baseline):
    def rescanned(data):
        x, y, z = np.indices(data.shape) / 60 - 0.5
        return data**1.3 * np.exp(0.6 * x + 0.5 * np.exp(-6 * (y**2 + z**2)))

    visit = clinic.follow(baseline, altered(rescanned))
    assert np.abs(visit.change_from(baseline)).mean() < 0.7


def test_a_rescan_passes_and_shows_no_drift(rescan, baseline):
    assert rescan.outcome["failures"] == []
    assert rescan.outcome["measures"]["margin"] > 0.5
    assert abs(rescan.change_from(baseline).mean()) < 0.3
    assert Image.open(rescan.picture).size == (896, 672)


def test_a_head_that_has_nodded_far_is_found(clinic, baseline):
    visit = clinic.follow(baseline, altered(lambda data: tilt(data, (3, 3, 3), "x", 40)))
    assert visit.outcome["measures"]["similarity"] > 0.9


def test_atrophy_shows_where_it_was_planted_and_nowhere_else(clinic, baseline, rescan, grid):
    later = clinic.follow(baseline, scan(1, atrophy=0.9))
    assert later.outcome["failures"] == []
    change = (later.data - rescan.data)[grid.mask.data]

    def depth_mm(places):
        points = grid.mask.points().T
        depths = [
            place.radius_mm - np.linalg.norm(points - centre, axis=1)
            for place in places
            for centre in centres(place)
        ]
        return np.max(depths, axis=0)

    assert change[depth_mm(planted.ATROPHY) > 3].mean() < -10
    elsewhere = change[depth_mm(planted.ATROPHY + planted.VENTRICLES) < -15]
    assert abs(elsewhere.mean()) < 0.2
    assert np.abs(elsewhere).mean() < 0.6


def test_a_visit_depends_on_no_other_follow_up(clinic, baseline, rescan):
    before = [path.read_bytes() for path in (baseline.volume, baseline.anchor)]
    clinic.follow(baseline, scan(2, atrophy=1))
    assert clinic.follow(baseline, scan(1)).volume.read_bytes() == rescan.volume.read_bytes()
    assert [path.read_bytes() for path in (baseline.volume, baseline.anchor)] == before


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: data[::-1, :, ::-1], "Match to the baseline"),
        (lambda data: data[:, :, :-14], "Share of the baseline's brain in view"),
        (lambda data: ndimage.gaussian_filter(data, 1.5), "Sharpness"),
        (lambda data: np.random.default_rng(0).normal(data, 100), "Contrast to noise"),
    ],
    ids=["upside down", "cut", "blurred", "noisy"],
)
def test_a_faulty_scan_fails_with_its_reason(clinic, baseline, change, reason):
    outcome = clinic.follow(baseline, altered(change)).outcome
    assert reason in " ".join(outcome["failures"])
    assert outcome["measures"]["margin"] < 0


def test_another_persons_head_gives_way_to_the_next_candidate(clinic, baseline, rescan):
    visit = clinic.follow(baseline, b"junk", scan(1, person=2), scan(1), b"never read")
    assert visit.outcome["candidate"] == 2
    unreadable, stranger = visit.outcome["passed_over"]
    assert "damaged" in unreadable["reason"]
    assert "Match to the baseline" in stranger["reason"]
    assert visit.volume.read_bytes() == rescan.volume.read_bytes()


def test_a_scan_replaced_by_one_without_a_brain_loses_its_volume(clinic, baseline):
    visit = clinic.follow(baseline, scan(1))
    clinic.follow(baseline, b"junk", altered(lambda data: data == data.max()), visit=visit)
    assert (visit.outcome["processed"], visit.outcome["candidate"]) == (False, 1)
    assert "No brain" in visit.outcome["failures"][0]
    assert [path for path in visit.images if path.exists()] == [visit.picture]


def test_without_a_baseline_every_visit_says_so(clinic):
    baseline = clinic.baseline(b"junk")
    for visit in (baseline, clinic.follow(baseline, scan(1))):
        assert not visit.outcome["processed"]
        assert visit.outcome["failures"] == ["The baseline T1 could not be processed."]
        assert not visit.volume.exists()


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 1000), st.floats(1e-3, 1e3), st.floats(0, 5))
def test_matching_keeps_the_order_and_ignores_gain_and_offset(seed, gain, offset):
    random = np.random.default_rng(seed)
    standard = scale.standard_landmarks(random.beta(5, 2, 2001))
    values = np.sort(random.gamma(3, size=2001))
    first, second = (
        scale.matched(one, scale.own_deciles(one), standard)
        for one in (values, gain * (values + offset))
    )
    assert (np.diff(first) >= 0).all()
    np.testing.assert_allclose(first[[2, *range(200, 2000, 200), 1998]], standard, atol=1e-6)
    np.testing.assert_allclose(second, first, atol=1e-6)
