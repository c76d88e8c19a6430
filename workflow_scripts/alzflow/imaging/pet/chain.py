"""One PET scan from its frames to uptake ratios in the voxels of the T1's brain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.pet.anatomy import Anatomy
from alzflow.imaging.pet.frames import Average, at_resolution, average, interpolation_order
from alzflow.imaging.pet.levels import COMMON_FWHM_MM
from alzflow.imaging.pet.reading import Frames
from alzflow.imaging.pet.registration import Registration, register
from alzflow.imaging.reading import NO_BRAIN, UnusableScanError
from alzflow.imaging.volume import Volume, transform_points

# Smoothing hides the edge of a padded image. Living tissue never has so little of the uptake
# that is expected of it.
FADED = 0.25
LEAST_LEAD_OVER_MIRROR = 0.04


@dataclass(frozen=True)
class Processed:
    average: Average
    registration: Registration
    # The whole image in the T1's millimetres, with the reference region at 1.
    suvr: Volume
    # For each voxel of the brain mask: its ratio, and whether the scanner saw it.
    values: NDArray
    seen: NDArray


def process(frames: Frames, fwhm_mm: float, anatomy: Anatomy, reference: NDArray) -> Processed:
    mean = average(frames.volumes)
    image = at_resolution(mean.image, fwhm_mm, COMMON_FWHM_MM)
    found = register(mean.image, fwhm_mm, anatomy, frames.oriented)

    in_t1 = anatomy.mask.points()
    points = transform_points(found.matrix, in_t1)
    indices = image.values.indices(points)
    order = interpolation_order(image.values)
    values = ndimage.map_coordinates(image.values.data, indices, order=order, mode="nearest")
    seen = image.sees(points)
    if not found.similarity or not (seen & anatomy.is_tissue).any():
        raise UnusableScanError(NO_BRAIN)
    expected = anatomy.expected.nearest(in_t1)
    seen &= values > FADED * expected * max(values[seen].sum() / expected[seen].sum(), 0)
    if not (seen & reference).any():
        raise UnusableScanError(
            "The reference region has no uptake: the field of view cuts it off, or the image "
            "shows no brain."
        )
    if not frames.oriented and found.lead_over_mirror < LEAST_LEAD_OVER_MIRROR:
        raise UnusableScanError(
            "The format gives no orientation, and the image fits the T1 hardly better than its "
            "mirror image does, so left cannot be told from right. Use a processed form of it."
        )
    level = values[seen & reference].mean()
    suvr = image.values.like(image.values.data / level).moved(np.linalg.inv(found.matrix))
    return Processed(mean, found, suvr, values / level, seen)
