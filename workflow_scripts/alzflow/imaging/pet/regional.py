"""The mean uptake ratio in each region of an atlas."""

import numpy as np
from numpy.typing import NDArray

# The part of a region that is in view stands for the whole only if little is missing.
LEAST_IN_VIEW = 0.9


def regional_means(suvr: NDArray, labels: NDArray, numbers: list[int]) -> list[float | None]:
    """A mean for each label number, or None. Where `suvr` is zero, the scanner saw nothing."""
    labelled = labels > 0
    labels, suvr = labels[labelled], suvr[labelled]
    length = max(numbers, default=0) + 1
    sizes, seen, totals = (
        np.bincount(labels, weights, length)[numbers] for weights in (None, suvr > 0, suvr)
    )
    return [
        round(float(total / count), 4) if count and count >= LEAST_IN_VIEW * size else None
        for size, count, total in zip(sizes, seen, totals, strict=True)
    ]
