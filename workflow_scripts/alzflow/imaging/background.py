"""Making zero mean "no signal", which bias correction and every threshold assume."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

SAMPLES = 500_000
# As shares of the range of intensities. Ringing reaches less far below zero than an offset does.
OFFSET = 0.08
# Between neighbours, air differs by a hundredth, and by a third where it is random.
RANDOM_AIR = 0.12
# A voxel is noise if it is this rough, as a share of the air's roughness.
NOISE = 0.6
LEAST_HEAD = 0.03


def with_empty_background(data: NDArray) -> NDArray:
    some = data.ravel("K")[:: data.size // SAMPLES + 1]
    if not some.any():
        return data
    low, high = np.percentile(some[some != 0], (0.1, 99.5))
    if low < -OFFSET * (high - low):
        # What a mask has blanked is zero already.
        data = (data - np.float32(low)) * ~_wide(data == 0)
    data = np.maximum(data, 0)
    corner = np.ravel([data[0, :, -1], data[-1, :, -1], data[0, :, 0], data[-1, :, 0]])
    if np.median(np.abs(np.diff(corner))) > RANDOM_AIR * (high - min(low, 0)):
        data = _without_random_voxels(data)
    return data


def _wide(mask: NDArray) -> NDArray:
    """The parts of a mask that are at least three voxels thick."""
    return ndimage.maximum_filter(ndimage.minimum_filter(mask, 3), 3)


def _without_random_voxels(data: NDArray) -> NDArray:
    """MP2RAGE divides two images, so that air and bone take any value."""
    roughness = ndimage.uniform_filter(np.abs(ndimage.laplace(data)), 3)
    air = np.median([roughness[0, :, -1], roughness[-1, :, -1]])
    calm = ndimage.uniform_filter(roughness, 3) < NOISE * air
    # An image of nothing but noise is left for the chain to refuse.
    return data * calm if calm.mean() > LEAST_HEAD else data
