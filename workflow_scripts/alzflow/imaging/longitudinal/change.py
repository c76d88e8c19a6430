"""Telling the scanner's changes since baseline from the brain's.

Correcting each visit by itself would add the difference of two estimates to every voxel, and
would take atrophy for a darker scan. So a later scan is regressed on its baseline. The terms for
shading and contrast are then undone, and the terms for edges, which hold the atrophy, are not.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.longitudinal.anchor import Anchor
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
REWEIGHTINGS = 5
OUTLYING_SIGMAS = 2.5
SIGMAS_PER_MAD = 1.4826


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
    shading = _smooth_factor(
        np.array(places)[:, some],
        after[some] / before[some],
        np.hstack([contrast, edges[some] / before[some, None]]),
        weights[some],
        seen.shape,
    )
    design = np.hstack([np.vander(before, CONTRAST_DEGREE + 1), edges])
    curve = _robust_fit(design, after / shading[places], weights)[: CONTRAST_DEGREE + 1]
    return ScannerChange(seen.like(anchor.bias.data * shading), np.polyval(curve, anchor.deciles))


def spread(values: NDArray) -> float:
    """A standard deviation that outliers leave alone. It is never quite zero."""
    return max(SIGMAS_PER_MAD * float(np.median(np.abs(values - np.median(values)))), 1e-5)


def _smooth_factor(
    indices: NDArray, ratios: NDArray, others: NDArray, weights: NDArray, shape: tuple[int, ...]
) -> NDArray:
    """The part of `ratios` that depends on the place alone, fitted beside the `others` terms."""
    axes = [np.linspace(-1, 1, size) for size in shape]
    x, y, z = (axis[index] for axis, index in zip(axes, indices, strict=True))
    terms = np.indices([SHADING_DEGREE + 1] * 3).sum(axis=0) <= SHADING_DEGREE
    smooth = legendre.legvander3d(x, y, z, [SHADING_DEGREE] * 3)[:, terms.ravel()]
    fitted = _robust_fit(np.hstack([smooth, others]), np.log(ratios), weights)
    coefficients = np.zeros(terms.shape)
    coefficients[terms] = fitted[: terms.sum()]
    logarithm = legendre.leggrid3d(axes[0], axes[1], axes[2], coefficients)
    # Far from the brain, a polynomial runs wild.
    level = np.median(logarithm[tuple(indices)])
    return np.exp(np.clip(logarithm, level - 3, level + 3))


def _robust_fit(design: NDArray, values: NDArray, weights: NDArray) -> NDArray:
    """Least squares, reweighted by Cauchy's function so that local change does not pull it."""
    design, values = design * weights[:, None].astype(float), values * weights
    trust = np.ones(len(values))
    for _ in range(REWEIGHTINGS):
        trusted = design.T * trust
        coefficients = np.linalg.lstsq(trusted @ design, trusted @ values)[0]
        residuals = values - design @ coefficients
        trust = 1 / (1 + (residuals / (OUTLYING_SIGMAS * spread(residuals))) ** 2)
    return coefficients
