"""The arithmetic of saved models.

A model is a list of steps over a table with a row per person. Each step reads some columns, and
appends its results. Saved files depend on what these functions compute and on the names of their
parameters, so neither may ever change: other arithmetic is a new primitive.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy import ndarray as Array
from scipy.spatial.distance import cdist
from scipy.special import expit

# From a person's row in a block of voxels, and the voxels wanted: time points by those voxels.
VoxelReader = Callable[[int, Array], Array]


@dataclass(frozen=True)
class Step:
    primitive: str
    inputs: Array
    arrays: Mapping[str, Array]


def evaluate(steps: Sequence[Step], inputs: Array, voxels: Mapping[str, VoxelReader]) -> Array:
    """The last step's results. An input that affects none of them may be NaN."""
    table = results = inputs
    for step in steps:
        read = table[:, step.inputs]
        if block := VOXELS_OF.get(step.primitive):
            results = PRIMITIVES[step.primitive](read[:, 0], voxels.get(block), **step.arrays)
        else:
            results = PRIMITIVES[step.primitive](read, **step.arrays)
        table = np.hstack([table, results])
    return results


def rescale(x: Array, factor: Array, offset: Array, fill: Array) -> Array:
    """Column by column. A gap becomes `fill`, which may be NaN."""
    return np.where(np.isnan(x), fill, x * factor + offset)


def linear(x: Array, weights: Array, offset: Array) -> Array:
    return x @ weights + offset


def adjust(x: Array, slopes: Array, centre: Array) -> Array:
    """The last columns are covariates, and a gap in them counts as `centre`."""
    features, covariates = np.hsplit(x, [slopes.shape[1]])
    return features - np.nan_to_num(covariates - centre) @ slopes


def by_site(x: Array, factor: Array, offset: Array) -> Array:
    """The last column picks a row of `factor` and `offset`."""
    site = np.nan_to_num(x[:, -1]).astype(int)
    return x[:, :-1] * factor[site] + offset[site]


def boxes(x: Array, low: Array, high: Array) -> Array:
    """1 for each box that holds the person. As in a tree's leaves, values have single precision."""
    inside = np.ones((len(x), len(low)), bool)
    for values, above, up_to in zip(x.astype(np.float32).T, low.T, high.T, strict=True):
        inside &= (above < values[:, None]) & (values[:, None] <= up_to)
    return inside.astype(float)


def gaussian_kernel(x: Array, points: Array, gamma: Array) -> Array:
    return np.exp(-gamma * cdist(x, points, "sqeuclidean"))


def power(x: Array, degree: Array) -> Array:
    return x**degree


def tanh(x: Array) -> Array:
    return np.tanh(x)


def votes(x: Array, classes: Array) -> Array:
    """From a margin for each pair of classes, positive for its first: each class's wins, and
    less than a third of a win for its margins."""
    pairs = np.array(list(combinations(range(int(classes)), 2)))
    first, second = np.eye(int(classes))[pairs.T]
    margins = x @ (first - second)
    return (x >= 0) @ first + (x < 0) @ second + margins / (3 * (np.abs(margins) + 1))


def voxel_sums(rows: Array, read: VoxelReader | None, voxels: Array, sizes: Array) -> Array:
    """`voxels` are those of one cluster after another."""
    sums = np.full((len(rows), len(sizes)), np.nan)
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    if read:
        for person in np.flatnonzero(~np.isnan(rows)):
            sums[person] = np.bincount(cluster, read(int(rows[person]), voxels)[0], len(sizes))
    return sums


def patches(
    rows: Array,
    read: VoxelReader,
    voxels: Array,
    voxel_weights: Array,
    voxel_offset: Array,
    patch: Array,
    patch_weights: Array,
    patch_offset: Array,
    weights: Array,
    offset: Array,
) -> Array:
    """A logistic regression over time for each voxel, one for each patch of voxels, and the log
    odds of one over the patches."""
    scores = np.full((len(rows), 1), float(offset))
    for person, row in enumerate(rows if len(voxels) else ()):
        by_voxel = expit((read(int(row), voxels) * voxel_weights).sum(axis=0) + voxel_offset)
        by_patch = expit(np.bincount(patch, by_voxel * patch_weights) + patch_offset)
        scores[person] += by_patch @ weights
    return scores


PRIMITIVES: dict[str, Callable[..., Array]] = {
    function.__name__: function
    for function in (
        *(rescale, linear, adjust, by_site, boxes, gaussian_kernel),
        *(power, tanh, votes, voxel_sums, patches),
    )
}
VOXELS_OF = {"voxel_sums": "vbm", "patches": "intensity"}
