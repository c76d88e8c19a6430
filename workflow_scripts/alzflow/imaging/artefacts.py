"""Measures of a scan's faults that need no good fit of the template's folds."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from alzflow.imaging.volume import Volume

GHOST_GRID_MM, GHOST_DETAIL_MM = 3, 6
# Smoothed by a voxel, since a ghost spoils the segmentation of single voxels.
MOSTLY_WHITE = 0.8
# Nearer than this, a brain resembles itself.
NEAREST_GHOST_MM = 20

BLUR_LAG_MM = 2
DENOISING_SIGMA_MM = 1.5
# The edge of a mask is sharp whatever the scan, so about 5 mm of it are left out.
RIM_SIGMA_MM, WITHIN_RIM = 3, 0.95


def ghosting(head: Volume, white: Volume) -> float:
    """The strength of the clearest shifted copy of the head that shows in its white matter."""
    grid = head.grid(GHOST_GRID_MM)
    small = head.reduced(grid)
    even = grid.like(white.reduced(grid).smoothed(GHOST_GRID_MM).data > MOSTLY_WHITE)
    if not even.data.any():
        return 0.0
    residue = even.filled(even.detail(small.data[even.data], GHOST_DETAIL_MM)).data
    detail = small.data - small.smoothed(GHOST_DETAIL_MM).data
    near = round(NEAREST_GHOST_MM / GHOST_GRID_MM)
    strengths = []
    for axis in range(3):
        power = _by_shift(even.data.astype(np.float32), detail**2, axis)
        # A shift that brings little of the head onto the white matter proves little.
        slopes = _by_shift(residue, detail, axis) / np.maximum(power, power.max() / 4)
        strengths.append(np.abs(slopes[near:-near]).max())
    return float(max(strengths))


def _by_shift(first: NDArray, second: NDArray, axis: int) -> NDArray:
    """The sum of their products, for each shift along an axis."""
    size = 2 * first.shape[axis]
    products = fft.rfft(first, size, axis) * fft.rfft(second, size, axis).conj()
    return fft.irfft(np.moveaxis(products, axis, 0).sum(axis=(1, 2)), size)


def edge_widths_mm(brain: Volume) -> NDArray:
    """Along each axis, the FWHM of the Gaussian that would smooth noise as the brain is smooth.

    It comes from the voxels, so it also shows thick slices that have been resampled.
    """
    mask = brain.like(brain.data > 0).padded(2 * RIM_SIGMA_MM)
    depth = mask.reduced(mask.grid(RIM_SIGMA_MM)).smoothed(RIM_SIGMA_MM).resampled(brain)
    correlations = np.linspace(0.01, 0.99, 99)
    widths = []
    for axis, side in enumerate(brain.spacing):
        # Smoothing within the slices takes out the noise, and no sharpness across them.
        smooth = brain.smoothed(np.where(np.arange(3) == axis, 0, DENOISING_SIGMA_MM))
        data, valid = (np.moveaxis(one, axis, 0) for one in (smooth.data, depth.data > WITHIN_RIM))
        lag = max(round(BLUR_LAG_MM / side), 1)
        near, far = (
            np.mean((data[n:] - data[:-n])[valid[n:] & valid[:-n]] ** 2) for n in (lag, 2 * lag)
        )
        # For a Gaussian autocorrelation of r at one lag, far / near is 1 + r + r² + r³.
        r = np.interp(far / near, np.polyval([1, 1, 1, 1], correlations), correlations)
        widths.append(lag * side * np.sqrt(-2 * np.log(2) / np.log(r)))
    return np.array(widths)
