"""The share of fluid, grey and white matter in each voxel of the brain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.interpolation import trilinear
from alzflow.imaging.reading import NO_BRAIN, UnusableScanError
from alzflow.imaging.reference import FAR_MM
from alzflow.imaging.template import PRIOR_STEPS, Template
from alzflow.imaging.volume import Volume

MASK_RIM_MM = 2.0
SURE_WHITE = 0.9
SURE_GREY = 0.7
SURE_FLUID = 0.9
FLUID_PERCENTILE = 15
BRIGHTEST_FLUID = 0.6
SHADING_CELL_MM = 6.0
SHADING_SIGMA_MM = 12.0
SHADING_TOLERANCES = (0.2, 0.1, 0.1, *[0.07] * 9)
SHADING_SAMPLES = 200_000
GREY_WEIGHT = 0.5
# Intensities as fractions of white matter's.
LEVELS = np.linspace(0, 1.5, 301, dtype=np.float32)
MIXTURE_STEPS = 20


@dataclass(frozen=True)
class Tissues:
    """Fractions that sum to 1, and the intensity with white matter at 1, for a mask's voxels."""

    fractions: NDArray
    intensity: NDArray
    fluid_level: float
    grey_level: float
    noise: float


def segment(scan: Volume, mask: Volume, in_template: NDArray, template: Template) -> Tissues:
    """`in_template` holds the template position of each voxel of `mask`."""
    priors = template.priors
    maps = (priors.gm, priors.wm, priors.grey_possible, priors.bright_nuclei, priors.ventricles)
    indices = priors.gm.indices(in_template)
    sampled = trilinear(np.array([prior.data for prior in maps]), indices, "constant")
    grey, white, possible, nuclei, ventricles = sampled / PRIOR_STEPS
    intensity = scan.data[mask.data]
    sure_white, sure_fluid = white > SURE_WHITE, ventricles > SURE_FLUID
    cortex = grey * (1 - nuclei) * possible
    if not sure_fluid.any() or np.count_nonzero(intensity[sure_white]) <= sure_white.sum() / 2:
        raise UnusableScanError(NO_BRAIN)
    intensity = intensity / np.median(intensity[sure_white])
    # In severe atrophy, fluid can outnumber grey matter where the template has cortex.
    fluid_level = float(np.percentile(intensity[sure_fluid], FLUID_PERCENTILE))
    cortex *= intensity > min((2 * fluid_level + 1) / 3, BRIGHTEST_FLUID)
    if not (cortex > SURE_GREY).any():
        raise UnusableScanError(NO_BRAIN)
    intensity /= _shading(intensity, cortex, white, mask)
    intensity /= _peak(intensity[sure_white])
    # Lesions and grey matter only darken, so the bright side alone shows the noise.
    noise = float(np.median(intensity[sure_white & (intensity >= 1)] - 1)) / 0.6745
    noise = max(noise, float(LEVELS[1]))
    grey_level = _peak(intensity[cortex > SURE_GREY])
    fluid_level = float(np.percentile(intensity[sure_fluid], FLUID_PERCENTILE))

    level = np.minimum(np.rint(intensity / LEVELS[1]), len(LEVELS) - 1).astype(np.intp)
    pure = np.array([fluid_level, grey_level, 1], np.float32)
    blends = _unmix(level, pure, noise)
    # Where grey matter cannot be, the same intensity is a blend of fluid and white matter.
    solid = np.clip((pure @ blends - fluid_level) / max(1 - fluid_level, noise), 0, 1)
    without_grey = np.array([1 - solid, 0 * solid, solid])
    fractions = possible * blends[:, level] + (1 - possible) * without_grey[:, level]
    bright_grey = fractions[2] * nuclei
    fractions[1] += bright_grey
    fractions[2] -= bright_grey
    # Dura and marrow can be as bright as cortex, so tissue fades out over the mask's rim.
    beyond_outline = FAR_MM - template.reference.closeness.sample(in_template)
    fractions[1:] *= np.clip(MASK_RIM_MM - beyond_outline, 0, 1)
    fractions[0] = 1 - fractions[1] - fractions[2]
    return Tissues(fractions, intensity, fluid_level, grey_level, noise)


def _peak(values: NDArray) -> float:
    """The commonest value: unlike the mean, it does not move with atrophy."""
    centre = np.median(values)
    width = 0.05
    counts, edges = np.histogram(values, 400, (0, 2))
    middles = (edges[1:] + edges[:-1]) / 2
    for _ in range(100):
        weights = counts * np.exp(-0.5 * ((middles - centre) / width) ** 2) + 1e-12
        centre = weights @ middles / weights.sum()
    return float(centre)


def _shading(intensity: NDArray, grey: NDArray, white: NDArray, mask: Volume) -> NDArray:
    """What N4 left of the bias: how far the local peaks of both tissues lie from the overall."""
    some = slice(None, None, len(intensity) // SHADING_SAMPLES + 1)
    values, grey, white = intensity[some], grey[some], white[some]
    cell = np.maximum(np.rint(SHADING_CELL_MM / mask.spacing), 1).astype(int)
    cells = np.array(np.unravel_index(np.flatnonzero(mask.data)[some], mask.shape)) // cell[:, None]
    shape = tuple(np.array(mask.shape) // cell + 1)
    flat = np.ravel_multi_index(tuple(cells), shape)
    sigma = SHADING_SIGMA_MM / (cell * mask.spacing)

    def spread(weights: NDArray) -> NDArray:
        sums = np.bincount(flat, weights, int(np.prod(shape))).reshape(shape)
        return ndimage.gaussian_filter(sums, sigma, mode="constant")

    field = np.ones(shape)
    for tolerance in SHADING_TOLERANCES:
        corrected = values / field.flat[flat]
        levels = [_peak(corrected[grey > SURE_GREY]), _peak(corrected[white > SURE_WHITE])]
        ratios = corrected / np.array(levels)[:, None]
        weights = np.array([GREY_WEIGHT * grey**2, white**2])
        weights *= np.exp(-0.5 * ((ratios - 1) / tolerance) ** 2)
        field *= (spread((weights * ratios).sum(0)) + 1e-6) / (spread(weights.sum(0)) + 1e-6)
    to_voxels = np.diag([*cell, 1]).astype(float)
    to_voxels[:3, 3] = (cell - 1) / 2
    return Volume(field, mask.affine @ to_voxels).sample(mask.points(), mode="nearest")


def _unmix(level: NDArray, pure: NDArray, noise: float) -> NDArray:
    """The expected fraction of each pure tissue at each of LEVELS.

    A voxel is one tissue or any blend of two that are next in brightness, plus noise. How
    common each of those five kinds is, is fitted to the histogram.
    """
    blend = (np.arange(MIXTURE_STEPS) + 0.5) / MIXTURE_STEPS
    position = np.concatenate([[0, 1, 2], blend, 1 + blend])
    kind = np.concatenate([[0, 1, 2], np.full(MIXTURE_STEPS, 3), np.full(MIXTURE_STEPS, 4)])
    contents = np.maximum(1 - np.abs(position - np.arange(3)[:, None]), 0)
    means = pure @ contents
    seen = np.clip(LEVELS, min(pure) - 3 * noise, max(pure) + 3 * noise)
    likelihood = np.exp(-0.5 * ((seen - means[:, None]) / noise) ** 2) + 1e-30
    counts = np.bincount(level, minlength=len(LEVELS))
    share: NDArray = np.ones(5)
    for _ in range(30):
        posterior = likelihood * (share / np.bincount(kind))[kind, None]
        posterior /= posterior.sum(axis=0)
        share = np.bincount(kind, posterior @ counts) + 1
    return (contents @ posterior).astype(np.float32)
