"""The regions of the radiomics block, drawn on a scan's aligned brain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.imaging.normalised import AFFINE_SAMPLES
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.volume import Volume, transform_points
from alzflow.imaging.warp import Warp

# By their numbers in Neuromorphometrics.
REGIONS = {
    "left_hippocampus": 48,
    "right_hippocampus": 47,
    "left_amygdala": 32,
    "right_amygdala": 31,
    "left_entorhinal": 117,
    "right_entorhinal": 116,
}
# Holds the regions with room to spare, even where the affine alone leaves them out of place.
_BOX_MM = ((-60, 60), (-65, 30), (-65, 25))


@dataclass(frozen=True)
class Drawn:
    """`voxel_mm` is the size of the labels' voxels in the head, before it was scaled to fit."""

    labels: Volume
    voxel_mm: list[float]


def draw_regions(scan: ScanFiles) -> Drawn:
    brain = Volume.load(scan.affine_t1)
    to_scan = template_to_scan(scan)
    inside = brain.like(brain.data > 0)
    points = inside.points()
    low, high = np.transpose(_BOX_MM)[..., None]
    near = ((low <= points) & (points <= high)).all(axis=0)
    found = np.zeros(len(near), np.uint8)
    native = Volume.load(scan.dseg(ANATOMY))
    wanted = native.like(native.data * np.isin(native.data, list(REGIONS.values())))
    found[near] = wanted.sample_labels(transform_points(to_scan, points[:, near]))
    in_head = brain.moved(to_scan)
    # Shear leaves a voxel a little smaller than the product of its sides.
    sides = in_head.spacing * np.cbrt(in_head.voxel_ml * 1000 / in_head.spacing.prod())
    return Drawn(inside.filled(found), sides.round(4).tolist())


def template_to_scan(scan: ScanFiles) -> NDArray:
    """The matrix that made the aligned brain. It is not stored, so it is fitted again."""
    mask = Volume.load(scan.brain_mask)
    points = mask.like(mask.data > 0).points()
    points = points[:, :: points.shape[1] // AFFINE_SAMPLES + 1]
    goals = Warp.load(scan.warp).apply(transform_points(np.loadtxt(scan.affine), points))
    rows = np.linalg.lstsq(np.vstack([goals, np.ones(goals.shape[1])]).T, points.T)[0]
    return np.vstack([rows.T, (0, 0, 0, 1)])
