"""The numbers by which a follow-up is judged."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.robust import spread
from alzflow.imaging.volume import Volume

# All brains are alike at coarser scales than this, and only the folds tell people apart.
DETAIL_SIGMA_MM = 4
# Where pure tissues lie in the histogram of a brain.
GREY_QUANTILES = (0.3, 0.5)
WHITE_QUANTILES = (0.8, 0.98)


def quality_measures(scan: Volume, seen: Volume, bias: Volume, anchor: Anchor) -> dict[str, float]:
    """`scan` is in the baseline's pose, and `seen` is the same on the anchor's grid."""
    inner = anchor.inner
    baseline = anchor.head.data / anchor.bias.data
    before, after = _detail(baseline, inner), _detail(seen.data / bias.data, inner)
    measures = {
        "similarity": np.corrcoef(before, after)[0, 1],
        "sharpness": after.std() / before.std(),
        "coverage": _coverage(scan, anchor),
        "contrast_to_noise": _contrast_to_noise(scan, bias, baseline, anchor.brain),
    }
    return {name: round(float(np.nan_to_num(value)), 4) for name, value in measures.items()}


def _detail(corrected: NDArray, inner: Volume) -> NDArray:
    """What is left without the local mean, in units of the brain's own spread of intensity."""
    around = inner.like(corrected * inner.data).smoothed(DETAIL_SIGMA_MM).data[inner.data]
    values = corrected[inner.data]
    return (values - around / inner.smoothed(DETAIL_SIGMA_MM).data[inner.data]) / values.std()


def _coverage(scan: Volume, anchor: Anchor) -> float:
    signal = scan.resampled(anchor.brain).data > 0
    if anchor.stripped:
        # No two strippings have quite the same edge.
        signal = ndimage.binary_dilation(signal, np.ones((3, 3, 3)))
    return float(signal[anchor.brain.data].mean())


def _contrast_to_noise(scan: Volume, bias: Volume, baseline: NDArray, brain: Volume) -> float:
    """From the scan's own voxels, since interpolation would hide its noise."""
    values = scan.nearest(brain.points()) / bias.data[brain.data]
    tissue = baseline[brain.data]
    limits = np.quantile(tissue, [GREY_QUANTILES, WHITE_QUANTILES])
    grey, white = (values[(tissue >= low) & (tissue <= high)] for low, high in limits)
    return float(np.median(white) - np.median(grey)) / spread(white)
