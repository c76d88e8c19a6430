"""The whole chain on simulated heads, on a coarse grid."""

import nibabel as nib
import numpy as np
import pandas as pd
import phantoms
import pytest
from alzflow.errors import InputError
from alzflow.features.regional import measure_regions
from alzflow.files import read_json
from alzflow.imaging import chain
from alzflow.imaging.atlas_catalogue import ANATOMY, BRAINNETOME_IMAGE, BUILT_IN
from alzflow.imaging.atlas_sources import packaged_brain, read_built_in
from alzflow.imaging.custom_atlas import read_custom
from alzflow.imaging.engines import Engine, Schedule
from alzflow.imaging.outputs import SPACE, TISSUES, AtlasFiles, ScanFiles
from alzflow.imaging.volume import Volume
from alzflow.imaging.warp import Warp
from alzflow.steps import atlas, regional, t1
from nibabel.affines import from_matvec

QUICK = {"engine": "greedy", "seed": 1, "resolution_mm": 4}


@pytest.fixture(scope="module")
def resources(tmp_path_factory, template_folder):
    folder = tmp_path_factory.mktemp("resources")
    (folder / "template").symlink_to(template_folder)
    atlas.run(ANATOMY, None, None, folder / "template", folder / "atlases")
    return folder


@pytest.fixture(scope="module")
def process(resources, tmp_path_factory):
    def run(*images, files=None):
        folder = tmp_path_factory.mktemp("scan")
        paths = [folder / f"{number}.nii" for number in range(len(images))]
        for image, path in zip(images, paths, strict=True):
            path.write_bytes(image if isinstance(image, bytes) else image.to_bytes())
        files = files or ScanFiles(folder / "anat" / "sub-1")
        t1.run(paths, resources / "template", QUICK, files.prefix)
        regional.run(ANATOMY, files.prefix, resources / "atlases")
        return files

    return run


@pytest.fixture(scope="module")
def healthy(process):
    return process(phantoms.head(1))


def grey_ml(files):
    return pd.Series(read_json(files.block(f"gm_{ANATOMY}")))


def test_a_head_passes_with_tissues_that_fill_its_mask(healthy):
    status = read_json(healthy.status)
    assert status["failures"] == []
    assert status["volumes"]["brain"] < status["volumes"]["icv"]
    total = sum(nib.load(healthy.probseg(tissue)).get_fdata() for tissue in TISSUES)
    np.testing.assert_allclose(total, nib.load(healthy.brain_mask).get_fdata(), atol=0.01)


def test_modulation_keeps_the_volume(healthy):
    native = Volume.load(healthy.probseg("GM")).total_ml
    assert Volume.load(healthy.modulated_gm).total_ml == pytest.approx(native, rel=0.02)


def test_storage_changes_nothing_and_a_bad_first_candidate_gives_way(process, healthy):
    head = phantoms.head(1).as_reoriented([[2, -1], [0, 1], [1, -1]])
    head = nib.Nifti1Image(
        np.asarray(head.dataobj), from_matvec(np.eye(3), (100, 0, 0)) @ head.affine
    )
    files = process(b"not an image", head)
    status = read_json(files.status)
    assert status["candidate"] == 1
    assert [other["candidate"] for other in status["passed_over"]] == [0]
    assert files.modulated_gm.read_bytes() == healthy.modulated_gm.read_bytes()
    np.testing.assert_allclose(grey_ml(files), grey_ml(healthy), atol=0.03)
    labels = Volume.load(files.dseg(ANATOMY))
    left, right = (labels.like(labels.data == label).points()[0].mean() for label in (48, 47))
    assert left < 100 < right


def test_atrophy_passes_and_is_measured(process, healthy):
    files = process(phantoms.head(1, atrophy=1))
    assert read_json(files.status)["failures"] == []
    ratio = grey_ml(files) / grey_ml(healthy)
    assert ratio[["Left_Hippocampus", "Right_Hippocampus"]].max() < 0.9
    assert ratio["Left_SFG_superior_frontal_gyrus"] == pytest.approx(1, abs=0.08)


def test_a_stripped_brain_has_no_intracranial_volume(process, healthy):
    status = read_json(process(phantoms.head(1, stripped=True)).status)
    assert (status["stripped"], status["volumes"]["icv"], status["failures"]) == (True, None, [])
    whole = read_json(healthy.status)["volumes"]["gm"]
    assert status["volumes"]["gm"] == pytest.approx(whole, rel=0.05)


@pytest.mark.parametrize(
    ("change", "cause"),
    [(lambda data: data[:, ::-1], "Tilt"), (lambda data: data[:, :, :-16], "in view")],
)
def test_a_wrong_header_or_a_cut_brain_fails(process, change, cause):
    head = phantoms.head(1)
    files = process(nib.Nifti1Image(change(np.asarray(head.dataobj)), head.affine))
    assert cause in " ".join(read_json(files.status)["failures"])
    assert files.picture.exists()


def changed(change, **options):
    head = phantoms.head(1, **options)
    return nib.Nifti1Image(change(head.get_fdata(dtype="f4")).astype("f4"), head.affine)


def from_centre_mm(data):
    axes = zip(np.indices(data.shape, sparse=True), data.shape, strict=True)
    return 3 * np.sqrt(sum((axis - size / 2) ** 2 for axis, size in axes))


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data * (1 + 5 * np.minimum(from_centre_mm(data) ** 2 / 90**2, 1.5)),
        lambda data: (data - data.mean()) / data.std(),
    ],
    ids=["coil", "z-scored"],
)
def test_shading_and_offsets_change_no_volume(process, healthy, change):
    files = process(changed(change))
    assert read_json(files.status)["failures"] == []
    assert (grey_ml(files) / grey_ml(healthy) - 1).abs().median() < 0.02


def test_empty_slices_are_refused(process):
    files = process(changed(lambda data: np.where(np.arange(data.shape[2]) == 30, np.nan, data)))
    assert "without signal" in " ".join(read_json(files.status)["failures"])


@pytest.mark.parametrize(
    ("matrix", "cause"), [((1, 1, 1, 15), "Slip"), ((0.85, 0.85, 0.85, 0), "skull")]
)
def test_a_wrong_affine_fit_is_refused(process, monkeypatch, matrix, cause):
    found, wrong = chain.find_affine, from_matvec(np.diag(matrix[:3]), (matrix[3], 0, 0))
    monkeypatch.setattr(chain, "find_affine", lambda *arguments: wrong @ found(*arguments))
    assert cause in " ".join(read_json(process(phantoms.head(1)).status)["failures"])


def test_a_region_that_is_partly_out_of_view_is_missing(process, healthy):
    top = Volume.load(healthy.brain_mask).box()[2].stop
    volumes = grey_ml(process(changed(lambda data: data[:, :, : top - 4])))
    assert grey_ml(healthy).notna().all()
    assert volumes[["Left_PrG_precentral_gyrus", "Right_PrG_precentral_gyrus"]].isna().all()
    assert volumes["Left_Hippocampus"] == pytest.approx(
        grey_ml(healthy)["Left_Hippocampus"], rel=0.05
    )


def test_an_image_of_nothing_leaves_a_picture_and_no_older_maps(process, tmp_path):
    files = ScanFiles(tmp_path / "sub-1")
    for path in (*files.maps, files.dseg(ANATOMY)):
        path.touch()
    process(nib.Nifti1Image(np.pad(np.ones((2, 2, 2)), 25), np.diag([3, 3, 3, 1])), files=files)
    assert "No brain" in read_json(files.status)["failures"][0]
    assert set(tmp_path.iterdir()) == {files.status, files.picture, files.block(f"gm_{ANATOMY}")}


def test_the_far_wall_of_a_ventricle_is_not_labelled_grey(tmp_path):
    """Along one axis: grey matter, fluid, a blend of fluid and white that looks grey, white."""
    tissue = np.broadcast_to(np.repeat([1, 0, 1, 2], [5, 2, 1, 4]), (6, 6, 12))
    grid = Volume(np.ones(tissue.shape, np.uint8), np.eye(4))
    scan, names = ScanFiles(tmp_path / "scan"), AtlasFiles(tmp_path, "slab")
    grid.save(scan.brain_mask)
    grid.like(0 * grid.data).save(scan.cut_faces)
    for number, name in enumerate(TISSUES):
        grid.like(np.float32(tissue == number)).save(scan.probseg(name))
    np.savetxt(scan.affine, np.eye(4))
    Warp.identity(grid).save(scan.warp)
    grid.like(47 * grid.data).save(names.labels)
    grid.like(grid.data[..., None] * np.uint8([49, 47, 44])).save(names.lookup)
    names.regions.write_text("index\tname\ttissue\n47\thippocampus\tGM\n")
    labels = measure_regions(scan, names).labels.data
    assert labels[3, 3].tolist() == [47] * 5 + [49] * 2 + [44] * 5


@pytest.mark.parametrize("name", ["greedy", "syn"])
def test_each_engine_recovers_a_known_warp_the_same_way_twice(name):
    brain = packaged_brain(SPACE)
    moving = brain.reduced(brain.grid(5))
    points = moving.like(np.ones(moving.shape, bool)).points()
    shifts = (4 * np.sin(points[[1, 2, 0]] / 25)).reshape(3, *moving.shape)
    fixed = Warp(shifts, moving.affine).pull(moving)
    mask = fixed.like(fixed.data > 100)
    schedule = Schedule((20, 10))
    found, again = (Engine(name, 1).deformable(fixed, moving, mask, schedule) for _ in range(2))
    assert np.abs(found.shifts - shifts)[:, mask.data].mean() < 0.35 * np.abs(shifts).mean()
    np.testing.assert_array_equal(found.shifts, again.shifts)


@pytest.fixture
def own_atlas(tmp_path):
    """Two balls in the hippocampi, drawn on a brain that lies 12 mm to the right of ours."""
    brain = packaged_brain(SPACE)
    brain = brain.reduced(brain.grid(2))
    points = brain.like(np.ones(brain.shape, bool)).points().T
    balls = [np.linalg.norm(points - centre, axis=1) < 7 for centre in phantoms.HIPPOCAMPI_MM]
    labels = brain.like((7 * balls[0] + 300 * balls[1]).reshape(brain.shape).astype(np.int16))
    shift = from_matvec(np.eye(3), (12, 0, 0))
    brain.moved(shift).save(tmp_path / "brain.nii.gz")
    labels.moved(shift).save(tmp_path / "balls.nii.gz")
    (tmp_path / "balls.csv").write_text("My regions\n\nIndex;Name\n0;nothing\n7;left\n300;right\n")
    names = {"image": "balls.nii.gz", "labels": "balls.csv", "template": "brain.nii.gz"}
    return {key: tmp_path / name for key, name in names.items()}


def test_a_users_atlas_is_carried_from_its_own_template(resources, healthy, own_atlas):
    atlas.run("balls", own_atlas, None, resources / "template", resources / "atlases")
    labels = Volume.load(AtlasFiles(resources / "atlases", "balls").labels)
    centres = [labels.like(labels.data == label).points().mean(axis=1) for label in (7, 300)]
    np.testing.assert_allclose(centres, phantoms.HIPPOCAMPI_MM, atol=1.5)
    regional.run("balls", healthy.prefix, resources / "atlases")
    assert list(read_json(healthy.block("gm_balls"))) == ["left", "right"]
    assert np.unique(Volume.load(healthy.dseg("balls")).data).tolist() == [0, 7, 300]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("index,name\n7,left\n", "no row for 1 of the labels"),
        ("index,name\n7,same\n300,same\n", "repeats"),
        ("index,name,tissue\n7,a,bone\n300,b,GM\n", "GM, WM or CSF"),
        ("index,name\n7,month\n300,b\n", "repeats"),
        ("index,name,tissue\n7,a,WM\n300,b,csf\n", "no grey-matter region"),
        ("index,title\n7,a\n300,b\n", "index and name"),
    ],
)
def test_faults_of_a_users_atlas_are_named(own_atlas, table, cause):
    own_atlas["labels"].write_text(table)
    with pytest.raises(InputError, match=cause):
        read_custom(own_atlas)


def test_an_atlas_that_misses_its_template_is_refused(own_atlas):
    labels = Volume.load(own_atlas["image"])
    labels.moved(from_matvec(np.eye(3), (90, 126, 72))).save(own_atlas["image"])
    with pytest.raises(InputError, match="lie on the brain"):
        read_custom(own_atlas)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "brainnetome"])
def test_packaged_atlases_have_unique_names_and_left_on_the_left(name):
    source = read_built_in(name)
    regions = source.regions
    assert regions["name"].is_unique
    assert set(np.unique(source.labels.data)) == {0, *regions["index"]}
    left = regions["index"][regions["name"].str.contains(r"^Left|-lh-|[-_]L$")]
    assert source.labels.like(np.isin(source.labels.data, left)).points()[0].mean() < -20


def test_brainnetome_must_match_its_checksum(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_built_in("brainnetome", tmp_path)
    (tmp_path / BRAINNETOME_IMAGE).write_bytes(b"another release")
    with pytest.raises(InputError, match="checksum"):
        read_built_in("brainnetome", tmp_path)
