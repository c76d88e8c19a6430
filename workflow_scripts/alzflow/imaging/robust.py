"""Fits and spreads that a minority of odd voxels leaves alone."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

REWEIGHTINGS = 5
OUTLYING_SIGMAS = 2.5
SIGMAS_PER_MAD = 1.4826
QUANTILE_STEPS, LEAST_RESIDUAL = 15, 0.02


def spread(values: NDArray) -> float:
    """A standard deviation that outliers leave alone. It is never quite zero."""
    return max(SIGMAS_PER_MAD * float(np.median(np.abs(values - np.median(values)))), 1e-5)


def smooth_factor(
    indices: NDArray,
    ratios: NDArray,
    shape: tuple[int, ...],
    degree: int,
    fit: Callable[[NDArray, NDArray], NDArray],
) -> NDArray:
    """A polynomial of the place that follows `ratios`, on the whole grid.

    `fit` takes its terms and the ratios' logarithms. It may append terms of its own.
    """
    axes = [np.linspace(-1, 1, size) for size in shape]
    x, y, z = (axis[index] for axis, index in zip(axes, indices, strict=True))
    terms = np.indices([degree + 1] * 3).sum(axis=0) <= degree
    smooth = legendre.legvander3d(x, y, z, [degree] * 3)[:, terms.ravel()]
    fitted = fit(smooth, np.log(ratios))
    coefficients = np.zeros(terms.shape)
    coefficients[terms] = fitted[: terms.sum()]
    logarithm = legendre.leggrid3d(axes[0], axes[1], axes[2], coefficients)
    # Far from the brain, a polynomial runs wild.
    level = np.median(logarithm[tuple(indices)])
    return np.exp(np.clip(logarithm, level - 3, level + 3))


def robust_fit(design: NDArray, values: NDArray, weights: NDArray) -> NDArray:
    """Least squares, reweighted by Cauchy's function so that local change does not pull it."""
    design, values = design * weights[:, None].astype(float), values * weights
    trust = np.ones(len(values))
    for _ in range(REWEIGHTINGS):
        trusted = design.T * trust
        coefficients = np.linalg.lstsq(trusted @ design, trusted @ values)[0]
        residuals = values - design @ coefficients
        trust = 1 / (1 + (residuals / (OUTLYING_SIGMAS * spread(residuals))) ** 2)
    return coefficients


def quantile_fit(design: NDArray, values: NDArray, quantile: float) -> NDArray:
    """Quantile regression by reweighting. A linear programme would take seconds."""
    weights = np.ones(len(values))
    for _ in range(QUANTILE_STEPS):
        weighted = design.T * weights
        coefficients = np.linalg.lstsq(weighted @ design, weighted @ values)[0]
        residuals = values - design @ coefficients
        sides = np.where(residuals > 0, quantile, 1 - quantile)
        weights = sides / np.maximum(np.abs(residuals), LEAST_RESIDUAL)
    return coefficients
