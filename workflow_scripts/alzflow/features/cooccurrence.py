"""Grey-level co-occurrence matrices of a plane, and eleven of Haralick's statistics."""

import numpy as np

# One step along the plane's two axes. A diagonal step moves one pixel along each, as Haralick's.
STEPS = {0: (1, 0), 45: (1, 1), 90: (0, 1), 135: (-1, 1)}


def cooccurrence(
    levels: np.ndarray, mask: np.ndarray, level_count: int, distance: int, angle: int
) -> np.ndarray:
    """Symmetric counts of the pairs of grey levels whose pixels are both inside `mask`."""
    offsets = [distance * step for step in STEPS[angle]]
    first = tuple(_overlap(offset) for offset in offsets)
    second = tuple(_overlap(-offset) for offset in offsets)
    inside = mask[first] & mask[second]
    pairs = levels[first][inside].astype(np.intp) * level_count + levels[second][inside]
    counts = np.bincount(pairs, minlength=level_count**2).reshape(level_count, level_count)
    return counts + counts.T


def haralick(counts: np.ndarray) -> dict[str, float]:
    """The statistics of a symmetric matrix. Levels count from 0, and entropies are in bits."""
    p = counts / counts.sum()
    i, j = np.indices(p.shape)
    sums = np.bincount((i + j).ravel(), p.ravel())
    differences = np.bincount(abs(i - j).ravel(), p.ravel())
    mean, variance = _moments(p.sum(axis=0))
    sum_average, sum_variance = _moments(sums)
    covariance = np.sum((i - mean) * (j - mean) * p)
    return {
        "angular_second_moment": np.sum(p**2),
        "contrast": np.sum((i - j) ** 2 * p),
        "correlation": covariance / variance if variance else 1.0,
        "sum_of_squares": variance,
        "inverse_difference_moment": np.sum(p / (1 + (i - j) ** 2)),
        "sum_average": sum_average,
        "sum_variance": sum_variance,
        "sum_entropy": _entropy(sums),
        "entropy": _entropy(p),
        "difference_variance": _moments(differences)[1],
        "difference_entropy": _entropy(differences),
    }


def _overlap(offset: int) -> slice:
    """The positions along an axis that have a neighbour `offset` further on."""
    return slice(None, -offset) if offset > 0 else slice(-offset, None)


def _moments(distribution: np.ndarray) -> tuple[float, float]:
    values = np.arange(len(distribution))
    mean = values @ distribution
    return mean, (values - mean) ** 2 @ distribution


def _entropy(distribution: np.ndarray) -> float:
    p = distribution[distribution > 0]
    return -np.sum(p * np.log2(p))
