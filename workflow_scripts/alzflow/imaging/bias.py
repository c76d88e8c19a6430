"""Removing the shading that a scanner's coils give an image."""

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.itk import to_itk, voxels
from alzflow.imaging.reading import NO_BRAIN, UnusableScanError
from alzflow.imaging.robust import quantile_fit, smooth_factor
from alzflow.imaging.volume import Volume

# The field is smooth, so a coarse grid estimates it as well as the scan's own, far sooner.
GRID_MM = 6.0
ITERATIONS = [15, 15, 10]
DEGREE = 4
BRIGHT_QUANTILE = 0.9
# Tissue is brighter than this, as a share of the tissue around it.
SOLID = 0.6
LEVEL_SIGMA_MM = 20
BRIGHTEST = 1.5


def flattened(scan: Volume) -> Volume:
    """Roughly without its shading, before the brain is known: tissue near 1, and fat cut off."""
    coarse = scan.reduced(scan.grid(GRID_MM))
    if not coarse.data.any():
        raise UnusableScanError(NO_BRAIN)
    bright = np.percentile(coarse.data[coarse.data > 0], 98)
    values = coarse.data / bright

    def around(weights: NDArray) -> NDArray:
        return coarse.like(weights).smoothed(LEVEL_SIGMA_MM).data

    # Air and bone have next to no weight, and far from the head the level falls back to a third.
    weights = np.minimum(10 * values, 1) ** 2
    for _ in range(2):
        level = (around(values * weights) + 1e-3) / (around(weights) + 3e-3)
        weights = np.minimum(2 * values / level, 1) ** 3 * (values > 0.03)
    field = coarse.like(level * bright).resampled(scan, mode="nearest")
    return scan.like(np.minimum(scan.data / field.data, BRIGHTEST))


def bias_field(scan: Volume, mask: Volume, template: Volume) -> Volume:
    """The factor by which the scan is too bright, judged inside `mask` and on its grid.

    N4 alone leaves much of a strong field. So the scan's ratio to the template takes it out first.
    """
    coarse = scan.resampled(mask)
    first = _against_template(coarse, mask, template.resampled(mask).data)
    image = to_itk(coarse.like(coarse.data / first))
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetNumberOfThreads(1)
    n4.SetMaximumNumberOfIterations(ITERATIONS)
    n4.SetConvergenceThreshold(0)
    n4.Execute(image, to_itk(mask.like(mask.data & (coarse.data > 0)), np.uint8))
    return mask.like(first * np.exp(voxels(n4.GetLogBiasFieldAsImage(image))))


def _against_template(scan: Volume, mask: Volume, template: NDArray) -> NDArray:
    """The ratio of the two images' bright tissue, which atrophy leaves as it is."""
    template = template / template.max()
    solid = (template > SOLID) & (flattened(scan.like(scan.data * mask.data)).data > SOLID)
    if solid.sum() < mask.data.sum() / 4:
        raise UnusableScanError(NO_BRAIN)
    seen, expected = (
        smooth_factor(
            np.array(np.nonzero(solid)),
            image[solid],
            mask.shape,
            DEGREE,
            lambda terms, values: quantile_fit(terms, values, BRIGHT_QUANTILE),
        )
        for image in (scan.data, template)
    )
    # Beyond the brain a polynomial runs wild, so the field stays as it is at the edge.
    beyond = ~ndimage.binary_dilation(mask.data)
    edge = ndimage.distance_transform_edt(beyond, return_distances=False, return_indices=True)
    return (seen / expected)[*edge]
