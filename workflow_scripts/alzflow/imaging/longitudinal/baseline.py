"""A person's first volume, from the raw baseline and what the T1 chain found in it."""

import numpy as np
from numpy.typing import NDArray

from alzflow.files import read_json
from alzflow.imaging.longitudinal import scale
from alzflow.imaging.longitudinal.anchor import ANCHOR_MM, Anchor
from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.pose import cranium_centre
from alzflow.imaging.longitudinal.sampling import corrected_values
from alzflow.imaging.normalised import AFFINE_SAMPLES, WHITE_BYTE
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.upright import turn_upright, world_to_upright
from alzflow.imaging.volume import Volume, transform_points
from alzflow.imaging.warp import Warp

# The window of the registration's metric sees this far beyond the brain. The face is not kept.
SURROUNDINGS_MM = 12
BIAS_SIGMA_MM = 4
DENOISING_SIGMA_MM = 0.6


def anchor_baseline(stored: Volume, chain: ScanFiles, grid: Grid) -> tuple[Anchor, NDArray]:
    """The anchor, and the intensity of each voxel of the person's brain on the common grid."""
    scan = turn_upright(stored)
    mask = turn_upright(Volume.load(chain.brain_mask))
    chain_affine = np.loadtxt(chain.affine) @ np.linalg.inv(world_to_upright(stored))
    to_template = _closest_affine(mask, chain_affine, Warp.load(chain.warp))

    box = mask.box(SURROUNDINGS_MM)
    coarse = mask.cropped(box).grid(ANCHOR_MM)
    brain = coarse.like(mask.resampled(coarse).data > 0.5)
    corrected = Volume.load(chain.affine_t1).moved(np.linalg.inv(to_template))
    bias = _chain_bias(scan, mask, corrected, coarse)
    inside = mask.moved(to_template).sample(grid.mask.points()) > 0.5
    values = corrected_values(
        scan.moved(to_template), bias.moved(to_template), grid.mask.filled(inside)
    )

    soft = scan.antialiased(coarse)
    surroundings = brain.smoothed(SURROUNDINGS_MM / 3).data > 0
    anchor = Anchor(
        head=coarse.like(soft.resampled(coarse).data * surroundings),
        brain=brain,
        bias=bias,
        slope=coarse.like(_slope(scan.cropped(box)).reduced(coarse).data * brain.data),
        to_template=to_template,
        centre=cranium_centre(soft),
        inside=inside,
        deciles=scale.own_deciles(values),
        stripped=read_json(chain.status)["stripped"],
    )
    return anchor, scale.matched(values, anchor.deciles, grid.landmarks)


def _slope(scan: Volume) -> Volume:
    gradient = np.gradient(scan.smoothed(DENOISING_SIGMA_MM).data, *scan.spacing.tolist())
    return scan.like(np.linalg.norm(gradient, axis=0))


def _closest_affine(mask: Volume, affine: NDArray, warp: Warp) -> NDArray:
    """The matrix behind the chain's aligned brain, which the chain does not store."""
    points = mask.points()
    points = points[:, :: points.shape[1] // AFFINE_SAMPLES + 1]
    goals = np.insert(warp.apply(transform_points(affine, points)), 3, 1, axis=0)
    to_scan = np.insert(points, 3, 1, axis=0) @ np.linalg.pinv(goals.astype(float))
    to_scan[3] = 0, 0, 0, 1
    return np.linalg.inv(to_scan)


def _chain_bias(scan: Volume, mask: Volume, corrected: Volume, grid: Volume) -> Volume:
    """The field that the chain removed: the raw scan over its corrected brain, smoothed."""
    raw, clean = scan.resampled(grid).data, corrected.resampled(grid).data
    # The corrected brain fades at the mask's edge, and its bytes cut off the brightest voxels.
    exact = (mask.resampled(grid).data > 0.999) & (clean < 1.25 * WHITE_BYTE)
    above, below = (grid.like(one * exact).smoothed(BIAS_SIGMA_MM).data for one in (raw, clean))
    usual = above.sum() / below.sum()
    ratio = np.divide(above, below, out=np.full_like(above, usual), where=above * below > 0)
    return grid.like(WHITE_BYTE * ratio)
