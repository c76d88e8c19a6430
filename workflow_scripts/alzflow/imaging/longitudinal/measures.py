"""The numbers by which a follow-up is judged."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.longitudinal.change import spread
from alzflow.imaging.volume import Volume

# All brains are alike at coarser scales than this, and only the folds tell people apart.
DETAIL_SIGMA_MM = 4
# Where pure tissues lie in the histogram of a brain.
GREY_QUANTILES = (0.3, 0.5)
WHITE_QUANTILES = (0.8, 0.98)


def quality_measures(
    scan: Volume, bias: Volume, tissue: NDArray, anchor: Anchor
) -> dict[str, float]:
    """`scan` and its `bias` are in the baseline's pose; `tissue` is like the anchor's."""
    inner = anchor.brain.like(ndimage.binary_erosion(anchor.brain.data, iterations=2))
    details = [_detail(anchor.brain.filled(one), inner) for one in (anchor.tissue, tissue)]
    measures = {
        "similarity": np.corrcoef(details)[0, 1],
        "coverage": _coverage(scan, anchor),
        "contrast_to_noise": _contrast_to_noise(scan, bias, anchor),
    }
    return {name: round(float(np.nan_to_num(value)), 4) for name, value in measures.items()}


def _detail(tissue: Volume, inner: Volume) -> NDArray:
    around = tissue.like(tissue.data * inner.data).smoothed(DETAIL_SIGMA_MM).data[inner.data]
    return tissue.data[inner.data] - around / inner.smoothed(DETAIL_SIGMA_MM).data[inner.data]


def _coverage(scan: Volume, anchor: Anchor) -> float:
    signal = scan.resampled(anchor.brain).data > 0
    if anchor.stripped:
        # No two strippings have quite the same edge.
        signal = ndimage.binary_dilation(signal, np.ones((3, 3, 3)))
    return float(signal[anchor.brain.data].mean())


def _contrast_to_noise(scan: Volume, bias: Volume, anchor: Anchor) -> float:
    """From the scan's own voxels, since interpolation would hide its noise."""
    values = scan.nearest(anchor.brain.points()) / bias.data[anchor.brain.data]
    tissue = anchor.tissue
    limits = np.quantile(tissue, [GREY_QUANTILES, WHITE_QUANTILES])
    grey, white = (values[(tissue >= low) & (tissue <= high)] for low, high in limits)
    return float(np.median(white) - np.median(grey)) / spread(white)
