"""One intensity scale for all scans: landmark matching to the template's histogram."""

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.longitudinal.outputs import TOP

ENDS = (0.001, 0.999)
DECILES = np.arange(1, 10) / 10


def own_deciles(values: NDArray) -> NDArray:
    return np.quantile(values[values > 0], DECILES)


def standard_landmarks(template_values: NDArray) -> NDArray:
    """The template's, from 0 to TOP."""
    own = _landmarks(template_values, own_deciles(template_values))
    return TOP * (own - own[0]) / (own[-1] - own[0])


def matched(values: NDArray, deciles: NDArray, standard: NDArray) -> NDArray:
    """`deciles` go to the template's, and the end quantiles of `values` to 0 and TOP."""
    return np.interp(values, _landmarks(values, deciles), standard)


def _landmarks(values: NDArray, deciles: NDArray) -> NDArray:
    # Zeros are where the scan has no signal, so their number says nothing of its scale.
    low, high = np.quantile(values[values > 0], ENDS)
    return np.clip([low, *np.maximum.accumulate(deciles), high], low, high)
