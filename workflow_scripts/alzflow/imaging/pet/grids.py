"""Quick ways to a small volume, and to the brain in a PET image."""

import numpy as np
from nibabel.affines import from_matvec
from numpy.typing import NDArray

from alzflow.imaging.volume import Volume

SEARCH_MM = 8
# The brain's level is that of the brightest tissue of this volume, which no hot spot reaches.
BRIGHTEST_ML = 200
HALF_HEAD_MM = 130
MARGIN_MM = 30


def binned(volume: Volume, at_most_mm: float) -> Volume:
    """The means of blocks of whole voxels, which cost a fraction of smoothing and resampling."""
    factors = np.clip(at_most_mm / volume.spacing + 1e-3, 1, volume.shape).astype(int)
    data = volume.data.astype(np.float32, copy=False)
    for axis, factor in enumerate(factors.tolist()):
        layers = np.moveaxis(data, axis, 0)
        whole = len(layers) // factor * factor
        total = np.add.reduce([layers[first:whole:factor] for first in range(factor)])
        data = np.moveaxis(total / factor, 0, axis)
    to_fine = from_matvec(np.diag(factors.astype(float)), (factors - 1) / 2)
    return Volume(data, volume.affine @ to_fine)


def bright_points(pet: Volume) -> NDArray:
    """Roughly the brain, which takes up more FDG than anything near it. Of shape (3, n)."""
    small = binned(pet, SEARCH_MM)
    share = min(BRIGHTEST_ML / (small.voxel_ml * small.data.size), 0.5)
    level = np.quantile(small.data, 1 - share)
    return small.like(small.data >= min(level, level / 2)).points()


def around_brain(pet: Volume) -> Volume:
    """Without most of the air, of which a body scanner sees 30 times as much as of the head."""
    indices = pet.indices(bright_points(pet))
    centre = indices.mean(axis=1)
    reach, margin = HALF_HEAD_MM / pet.spacing, MARGIN_MM / pet.spacing
    low = np.maximum(indices.min(axis=1) - margin, centre - reach).clip(0)
    high = np.minimum(indices.max(axis=1) + margin, centre + reach) + 1
    return pet.cropped(tuple(map(slice, low.astype(int), high.astype(int))))
