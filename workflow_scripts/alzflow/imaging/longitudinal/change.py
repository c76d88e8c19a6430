"""Telling the scanner's changes since baseline from the brain's."""

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.volume import Volume

# Enough for a change of coil, and too stiff to follow a shrinking hippocampus.
SHADING_DEGREE = 5
SHADING_SAMPLES = 12_000
CONTRAST_DEGREE = 3
REWEIGHTINGS = 5
# The shading is judged on voxels this bright at baseline, in units of white matter.
TISSUE = (0.5, 1.15)
# In standard deviations of the residuals.
OUTLYING = 2.5
SIGMAS_PER_MAD = 1.4826


def shading_since_baseline(seen: Volume, anchor: Anchor) -> Volume:
    """The smooth factor between the baseline's head and `seen`, a later one on the same grid.

    Correcting each visit by itself would add the difference of two estimates to every voxel.
    """
    brain, tissue = anchor.brain.data, anchor.tissue
    usable = (tissue > TISSUE[0]) & (tissue < TISSUE[1]) & (seen.data[brain] > 0)
    some = np.flatnonzero(usable)[:: usable.sum() // SHADING_SAMPLES + 1]
    axes = [np.linspace(-1, 1, size) for size in seen.shape]
    places = [axis[index[some]] for axis, index in zip(axes, np.nonzero(brain), strict=True)]
    terms = np.indices([SHADING_DEGREE + 1] * 3).sum(axis=0) <= SHADING_DEGREE
    smooth = legendre.legvander3d(*places, [SHADING_DEGREE] * 3)[:, terms.ravel()]
    # Another sequence changes the tissues' contrast, which must not be taken for shading.
    contrast = np.vander(tissue[some] - 1, CONTRAST_DEGREE + 1)[:, :-1]
    ratio = np.log(seen.data[brain][some] / anchor.head.data[brain][some])
    coefficients = np.zeros(terms.shape)
    coefficients[terms] = _robust_fit(np.hstack([smooth, contrast]), ratio)[: terms.sum()]
    # Far from the brain, a polynomial runs wild.
    return seen.like(np.exp(np.clip(legendre.leggrid3d(*axes, coefficients), -50, 50)))


def unchanged(tissue: NDArray, anchor: Anchor) -> Volume:
    """Where `tissue`, a later visit's counterpart of the anchor's, is what that one predicts."""
    design = np.vander(np.minimum(anchor.tissue, TISSUE[1]), CONTRAST_DEGREE + 1)
    residuals = tissue - design @ _robust_fit(design, tissue)
    return anchor.brain.filled(np.abs(residuals) <= OUTLYING * spread(residuals))


def spread(values: NDArray) -> float:
    """A standard deviation that outliers leave alone. It is never quite zero."""
    return max(SIGMAS_PER_MAD * float(np.median(np.abs(values - np.median(values)))), 1e-4)


def _robust_fit(design: NDArray, values: NDArray) -> NDArray:
    """Least squares, reweighted by Cauchy's function so that atrophy does not pull the fit."""
    weights = np.ones(len(values))
    for _ in range(REWEIGHTINGS):
        weighted = design.T * weights
        coefficients = np.linalg.lstsq(weighted @ design, weighted @ values)[0]
        residuals = values - design @ coefficients
        weights = 1 / (1 + (residuals / (OUTLYING * spread(residuals))) ** 2)
    return coefficients
