"""An atlas's regions in a scan's own space, and the grey matter in each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.outputs import TISSUES, AtlasFiles, ScanFiles
from alzflow.imaging.volume import Volume
from alzflow.imaging.warp import Warp
from alzflow.tsv import read_tsv_text

# A voxel keeps the tissue that the atlas expects unless another's fraction is this much larger.
ATLAS_WEIGHT = 0.25
SUPPORT_SIGMA_MM = 0.8
# Less grey matter than this on a cut is a touch, which takes next to nothing.
LEAST_CUT_MM2 = 100
# A region is partly out of view if this share of it lies so near to a cut, on either side.
NEAR_CUT_SHARE, NEAR_CUT_MM = 0.03, 12
FLUID, GREY, WHITE = map(TISSUES.index, ("CSF", "GM", "WM"))


@dataclass(frozen=True)
class Regions:
    labels: Volume
    # None for a region that is partly out of view.
    grey_ml: dict[str, float | None]


def grey_regions(atlas: AtlasFiles) -> dict[str, int]:
    """The label numbers of its grey matter, by name."""
    header, *rows = read_tsv_text(atlas.regions)
    regions = [dict(zip(header, row, strict=True)) for row in rows]
    return {one["name"]: int(one["index"]) for one in regions if one["tissue"] == "GM"}


def measure_regions(scan: ScanFiles, atlas: AtlasFiles) -> Regions:
    """The warp says which regions are near a voxel; the voxel's tissue says which it is in."""
    stored = Volume.load(scan.brain_mask)
    box = stored.box()
    mask = stored.like(stored.data > 0).cropped(box)
    fractions = np.array([Volume.load(scan.probseg(kind), box).data[mask.data] for kind in TISSUES])
    in_template = Warp.load(scan.warp).apply(mask.moved(np.loadtxt(scan.affine)).points())
    by_tissue = Volume.load(atlas.lookup).nearest(in_template).T
    expected = Volume.load(atlas.labels).nearest(in_template)

    tissues = _tissues(fractions, (by_tissue == expected) & (expected > 0), mask)
    labels = np.take_along_axis(by_tissue, tissues[None], 0)[0]
    regions = grey_regions(atlas)
    totals = np.bincount(by_tissue[GREY], fractions[GREY], max(regions.values(), default=0) + 1)
    volumes = (totals * mask.voxel_ml).round(4).tolist()
    on_cut = (Volume.load(scan.cut_faces, box).data[mask.data] > 0) & (fractions[GREY] > 0.5)
    is_cut = on_cut.sum() * mask.face_mm2 > LEAST_CUT_MM2
    partial = _near(in_template[:, on_cut], Volume.load(atlas.labels)) if is_cut else set()
    grey_ml = {
        name: None if number in partial else volumes[number] for name, number in regions.items()
    }
    return Regions(stored.holding(mask.filled(labels), box), grey_ml)


def _near(cut: NDArray, labels: Volume) -> set[int]:
    """Judged in the template, since the scan does not show what lies beyond the cut."""
    from scipy.spatial import KDTree

    labelled = labels.like(labels.data > 0)
    distances, _ = KDTree(cut.T).query(labelled.points().T, distance_upper_bound=NEAR_CUT_MM)
    numbers = labels.data[labelled.data]
    near = np.bincount(numbers, np.isfinite(distances)) > NEAR_CUT_SHARE * np.bincount(numbers)
    return set(np.flatnonzero(near).tolist())


def _tissues(fractions: NDArray, is_expected: NDArray, mask: Volume) -> NDArray:
    """Where fluid meets white matter, their blend is a thin sheet that only looks grey.

    Left in, it would join the far wall of a widened temporal horn to the hippocampus.
    """
    evidence = fractions + ATLAS_WEIGHT * is_expected
    grey = (evidence.argmax(axis=0) == GREY) & (fractions[FLUID] <= 0.5)
    grey &= mask.filled(grey).smoothed(SUPPORT_SIGMA_MM).data[mask.data] >= 0.5
    return np.select([grey, evidence[FLUID] > evidence[WHITE]], [GREY, FLUID], WHITE)
