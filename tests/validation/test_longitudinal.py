"""Follow-ups of real heads at 1 mm: rescans, changes of known size, and scans that must fail."""

import tarfile

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from agreement import show
from altered_heads import AOMIC, FREESURFER_HIPPOCAMPI, OLDEST_IXI, severe_atrophy
from deformations import shrink
from head_draws import FIELDS, shaded
from nibabel.affines import from_matvec
from nibabel.processing import resample_from_to
from scipy import ndimage
from scipy.spatial.transform import Rotation
from visits import Clinic

STRANGERS = ("IXI014", "IXI015", "IXI033")


@pytest.fixture(scope="module")
def clinic(tmp_path_factory, template_folder):
    return Clinic(tmp_path_factory.mktemp("clinic"), template_folder, voxel_mm=1)


@pytest.fixture(scope="module")
def head(shared_data):
    stored = nib.load(shared_data / AOMIC / "orig.mgz")
    return nib.Nifti1Image(stored.get_fdata(dtype="f4"), stored.affine)


@pytest.fixture(scope="module")
def labels(shared_data):
    return nib.load(shared_data / AOMIC / "aparc+aseg.mgz").get_fdata(dtype="f4")


@pytest.fixture(scope="module")
def baseline(clinic, head):
    return clinic.baseline(head)


@pytest.fixture(scope="module")
def oldest(clinic, shared_data):
    return clinic.baseline(shared_data / "ixi" / "t1" / f"{OLDEST_IXI}.nii.gz")


def like(head, data):
    return nib.Nifti1Image(data.astype(np.float32), head.affine)


def on_the_grid(baseline, head, data, order):
    """Native voxels where the baseline's lie, by nibabel's resampling."""
    aligned = nib.Nifti1Image(data, np.loadtxt(baseline.affine) @ head.affine)
    return resample_from_to(aligned, nib.load(baseline.volume), order).get_fdata()


def test_real_rescans_give_the_same_volume(clinic, shared_data):
    folder = shared_data / "miccai2012"
    people = pd.read_csv(folder / "scans.csv").groupby("person")["scan"]
    rows = {}
    for first, second in (scans for _, scans in people if len(scans) == 2):
        baseline = clinic.baseline(folder / "t1" / f"{first}.nii.gz")
        rescan = clinic.follow(baseline, folder / "t1" / f"{second}.nii.gz")
        assert rescan.outcome["failures"] == []
        change = rescan.change_from(baseline)
        rows[first] = {"mean": change.mean(), "mean size": np.abs(change).mean()}
        rows[first] |= rescan.outcome["measures"]
    table = pd.DataFrame(rows).T
    show("Rescan less scan, on the scale of 0 to 100", table)
    assert len(table) == 3
    assert (table["mean"].abs() < 1).all()
    assert (table["mean size"] < 4).all()


def test_a_known_movement_shading_and_contrast_are_undone(clinic, baseline, head):
    turn = Rotation.from_rotvec((-22, 6, 9), degrees=True).as_matrix()
    centre = np.full(3, 127.5)
    movement = from_matvec(turn, centre - turn @ centre + (5, 9.5, -8))
    moved = ndimage.affine_transform(head.get_fdata(dtype="f4"), movement).clip(0)
    i, j, k = np.indices(moved.shape, np.float32, sparse=True)
    hot_spot = np.exp(-((i - 110) ** 2 + (j - 90) ** 2 + (k - 150) ** 2) / 5000)
    visit = clinic.follow(baseline, like(head, moved**1.2 * np.exp(i / 320 + 0.4 * hot_spot)))

    in_world = head.affine @ movement @ np.linalg.inv(head.affine)
    miss_mm = visit.distance_mm(np.loadtxt(baseline.affine) @ in_world)
    size = np.abs(visit.change_from(baseline)).mean()
    show("Moved by 25 degrees and shaded", f"{miss_mm:.3f} mm off; mean size of change {size:.2f}")
    assert miss_mm < 0.1
    assert size < 0.5


def shrunken_hippocampi(data, labels):
    return shrink(data, np.isin(labels, FREESURFER_HIPPOCAMPI), 0.1)[0]


def every_edge_a_quarter_mm_back(data, _):
    cross = ndimage.generate_binary_structure(3, 1)
    return 0.75 * data + 0.25 * ndimage.grey_erosion(data, footprint=cross)


@pytest.mark.parametrize(
    ("atrophy", "least"), [(shrunken_hippocampi, 0.9), (every_edge_a_quarter_mm_back, 0.7)]
)
def test_atrophy_is_kept(clinic, baseline, head, labels, atrophy, least):
    data = head.get_fdata(dtype="f4")
    wasted = atrophy(data, labels)
    visit = clinic.follow(baseline, like(head, wasted))
    assert visit.outcome["failures"] == []

    # The truth is the raw change, put on the stored scale by the baseline's own histogram.
    stored = baseline.data
    brain = stored > 0
    before, after = (on_the_grid(baseline, head, one, 3)[brain] for one in (data, wasted))
    shares = np.linspace(0.001, 0.999, 50)
    curve = np.quantile(before, shares), np.quantile(stored[brain], shares)
    truth = np.interp(after, *curve) - np.interp(before, *curve)
    darkened = truth < -1
    kept = visit.change_from(baseline)[darkened].mean() / truth[darkened].mean()
    show(f"Share of the darkening that is kept, {atrophy.__name__}", f"{kept:.2f}")
    assert least < kept < 1.1


def test_a_stripped_follow_up_of_a_whole_head_fails(clinic, baseline, head, labels):
    visit = clinic.follow(baseline, like(head, head.get_fdata() * (labels > 0)))
    assert "in view" in " ".join(visit.outcome["failures"])


def test_severe_atrophy_passes_and_other_heads_fail(clinic, oldest, shared_data):
    own = nib.as_closest_canonical(nib.load(shared_data / "ixi" / "t1" / f"{OLDEST_IXI}.nii.gz"))
    scans = {name: shared_data / "ixi" / "t1" / f"{name}.nii.gz" for name in STRANGERS}
    scans |= {"mirrored": like(own, own.get_fdata()[::-1]), "severe": severe_atrophy(shared_data)}
    outcomes = {name: clinic.follow(oldest, scan).outcome for name, scan in scans.items()}
    measures = pd.DataFrame({name: one["measures"] for name, one in outcomes.items()})
    show("Follow-ups of the oldest IXI head", measures)
    assert outcomes.pop("severe")["failures"] == []
    assert all("Match to the baseline" in one["failures"][0] for one in outcomes.values())


def test_a_melon_fails(clinic, oldest, shared_data, tmp_path):
    with tarfile.open(shared_data / "dicom" / "ge-ir-spgr-melon.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    visit = clinic.follow(oldest, tmp_path)
    assert visit.outcome["failures"]
    assert visit.picture.exists()


@pytest.mark.parametrize("kind", FIELDS)
def test_a_coils_field_at_either_visit_is_no_change(clinic, oldest, shared_data, kind):
    image = nib.load(shared_data / "ixi" / "t1" / f"{OLDEST_IXI}.nii.gz")
    brain = nib.load(shared_data / "ixi" / "labels" / f"{OLDEST_IXI}.nii.gz").get_fdata() > 0
    biased = shaded(image, brain, kind)
    first = clinic.baseline(biased)
    for baseline, later in ((oldest, biased), (first, image)):
        visit = clinic.follow(baseline, later)
        assert visit.outcome["failures"] == []
        size = np.abs(visit.change_from(baseline)).mean()
        show(f"A 6-fold {kind} field", f"mean size of change {size:.2f}")
        # A real rescan's is 2.2 to 2.5.
        assert size < 2
