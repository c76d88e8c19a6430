"""One intensity scale for all scans: landmark matching to the template's histogram."""

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.longitudinal.outputs import TOP

ENDS = (0.001, 0.999)
DECILES = np.arange(1, 10) / 10


def landmarks(values: NDArray, inner: NDArray | None = None) -> NDArray:
    """The two end quantiles, with `inner` or else the deciles between them."""
    low, *deciles, high = np.quantile(values[values > 0], [ENDS[0], *DECILES, ENDS[1]])
    return np.clip([low, *(deciles if inner is None else inner), high], low, high)


def standard_landmarks(template_values: NDArray) -> NDArray:
    """The template's, from 0 to TOP. Matching to them also scales a scan's ends to 0 and TOP."""
    own = landmarks(template_values)
    return TOP * (own - own[0]) / (own[-1] - own[0])


def bands(values: NDArray) -> NDArray:
    """The tenth of the histogram that each voxel is in, from 1 to 10."""
    return np.searchsorted(landmarks(values)[1:-1], values).astype(np.uint8) + 1


def carried_deciles(values: NDArray, baseline_bands: NDArray) -> NDArray:
    """What the baseline's deciles have become, judged by voxels whose tissue has not changed.

    A follow-up's own deciles would fall as fluid replaces tissue, and matching them would
    brighten the whole brain to make up for the atrophy.
    """
    below = np.cumsum(np.bincount(baseline_bands, minlength=len(DECILES) + 2))
    return np.quantile(values, below[1:-1] / len(values))
