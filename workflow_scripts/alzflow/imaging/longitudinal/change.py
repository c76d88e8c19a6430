"""Telling the scanner's changes since baseline from the brain's.

Correcting each visit by itself would add the difference of two estimates to every voxel, and
would take atrophy for a darker scan. So a later scan is regressed on its baseline. The terms for
shading and contrast are then undone, and the terms for edges, which hold the atrophy, are not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.robust import robust_fit, smooth_factor
from alzflow.imaging.volume import Volume

# Enough for a change of coil, and too stiff to follow a shrinking hippocampus.
SHADING_DEGREE = 5
SHADING_SAMPLES = 12_000
CONTRAST_DEGREE = 2
# In units of white matter. Fluid is too noisy to show shading, and vessels change with the flow.
DARKEST, BRIGHTEST = 0.5, 1.15
# In white matter's intensity per mm. Voxels much steeper than this have little weight.
GENTLE_SLOPE = 0.02
# The flattest voxels' slope is only noise.
FLATTEST = 0.02


@dataclass(frozen=True)
class ScannerChange:
    # The factor by which the later scan is too bright, on the anchor's grid.
    bias: Volume
    # What the baseline's deciles have become, once that is removed.
    deciles: NDArray


def scanner_change(seen: Volume, anchor: Anchor) -> ScannerChange:
    """`seen` is the later scan on the anchor's grid."""
    usable = anchor.inner.data & (anchor.head.data < BRIGHTEST * anchor.bias.data)
    places = np.nonzero(usable)
    bias = anchor.bias.data[places]
    before, after = anchor.head.data[places] / bias, seen.data[places] / bias
    slope = anchor.slope.data[places] / bias
    slope = np.maximum(slope - np.quantile(slope, FLATTEST), 0)
    # A retreating edge darkens with the slope, by more in the cortex; blur follows the curvature.
    edges = np.c_[slope, slope * (before - 1), ndimage.laplace(anchor.head.data)[places] / bias]
    weights = GENTLE_SLOPE / (slope + GENTLE_SLOPE)

    tissue = np.flatnonzero((before > DARKEST) & (after > 0))
    some = tissue[:: len(tissue) // SHADING_SAMPLES + 1]
    contrast = np.vander(before[some] - 1, CONTRAST_DEGREE + 2)[:, :-1]
    others = np.hstack([contrast, edges[some] / before[some, None]])
    shading = smooth_factor(
        np.array(places)[:, some],
        after[some] / before[some],
        seen.shape,
        SHADING_DEGREE,
        lambda terms, values: robust_fit(np.hstack([terms, others]), values, weights[some]),
    )
    design = np.hstack([np.vander(before, CONTRAST_DEGREE + 1), edges])
    curve = robust_fit(design, after / shading[places], weights)[: CONTRAST_DEGREE + 1]
    return ScannerChange(seen.like(anchor.bias.data * shading), np.polyval(curve, anchor.deciles))
