"""From a scan's frames to one image, at a chosen resolution."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from alzflow.imaging.linear import Image, Target
from alzflow.imaging.pet.grids import binned
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume, transform_points

# Frames are noisy, so they are compared after this much more smoothing.
COMPARED_SIGMA_MM = 3.0
COMPARED_VOXEL_MM = 4.0
POINT_SPACING_MM = 6.0
TOLERANCE_MM = 0.05
# Linear interpolation blurs voxels that are larger than this noticeably.
FINE_VOXEL_MM = 1.6


@dataclass(frozen=True)
class Average:
    image: Image
    # The lowest correlation of a frame with the middle one, and the furthest that one was moved.
    agreement: float = 1.0
    motion_mm: float = 0.0


def interpolation_order(volume: Volume) -> int:
    return 1 if volume.spacing.max() < FINE_VOXEL_MM else 3


def average(frames: list[Volume]) -> Average:
    """The mean of the frames, each aligned to the middle one, where all of them are in view."""
    images = [Image(frame, _view(frame)) for frame in frames]
    middle = images.pop(len(images) // 2)
    if not images:
        return Average(middle)
    model = _comparable(middle).values
    coarse = model.resampled(model.grid(POINT_SPACING_MM))
    head = coarse.data >= np.quantile(coarse.data, 0.5)
    seen = middle.view.resampled(coarse, order=0).data
    target = Target(coarse.like(head & seen if (head & seen).any() else head), [model])

    total, view = middle.values.data.copy(), middle.view.data.copy()
    agreement, motion_mm = 1.0, 0.0
    for image in images:
        fit = target.fit(_comparable(image), np.eye(4), TOLERANCE_MM)
        back = np.linalg.inv(fit.matrix)
        order = interpolation_order(image.values)
        total += image.values.moved(back).resampled(middle.values, order, "nearest").data
        view &= image.view.moved(back).resampled(middle.values, 0, "grid-constant").data
        moves = transform_points(fit.matrix, target.points) - target.points
        agreement = min(agreement, fit.correlation)
        motion_mm = max(motion_mm, float(np.linalg.norm(moves, axis=0).mean()))
    mean = Image(middle.values.like(total / len(frames)), middle.view.like(view))
    return Average(mean, agreement, motion_mm)


def at_resolution(image: Image, fwhm_mm: float, wanted_mm: float) -> Image:
    """Gaussian widths add in squares."""
    sigma_mm = np.sqrt(wanted_mm**2 - fwhm_mm**2) / FWHM_PER_SIGMA
    values, view = image.values, image.view
    # What the scanner did not see must not darken what it saw.
    weights = view.like(view.data.astype(np.float32)).smoothed(sigma_mm).data
    smooth = values.like(values.data * view.data).smoothed(sigma_mm).data
    return Image(values.like(smooth / np.maximum(weights, 1e-3)), view)


def _comparable(image: Image) -> Image:
    return Image(binned(image.values, COMPARED_VOXEL_MM).smoothed(COMPARED_SIGMA_MM), image.view)


def _view(frame: Volume) -> Volume:
    """Resampling pads an image with zeros. Zeros among other values are only noise."""
    near_signal = ndimage.maximum_filter(frame.data != 0, 3)
    return frame.like(ndimage.minimum_filter(near_signal, 3))
