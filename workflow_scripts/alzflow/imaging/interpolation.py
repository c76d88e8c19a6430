"""Linear interpolation, equal to SciPy's. Its routines serve any order, and are much slower."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# So many points at a time keep the intermediate arrays in the processor's cache.
_BATCH = 8192
# A point this far beyond the edge, in voxels, is on it but for rounding.
_ROUNDING = 1e-4


def trilinear(data: NDArray, indices: NDArray, mode: str) -> NDArray:
    """The values at `indices`, of shape (3, n). Axes of `data` before its last three are kept.

    Beyond the edge they are zero or, if `mode` is "nearest", the edge's.
    """
    *layers, rows, columns, depth = data.shape
    flat = np.ascontiguousarray(data).reshape(-1, rows * columns * depth)
    last = np.array([[rows], [columns], [depth]], np.float32) - 1
    strides = np.array([columns * depth, depth, 1]) * (last[:, 0] > 0)

    def along(axis: int, layer: NDArray, voxels: NDArray, shares: NDArray) -> NDArray:
        if axis == 3:
            return layer.take(voxels, mode="wrap").astype(np.float32, copy=False)
        near = along(axis + 1, layer, voxels, shares)
        far = along(axis + 1, layer[strides[axis] :], voxels, shares)
        far -= near
        far *= shares[axis]
        far += near
        return far

    values = np.zeros((len(flat), indices.shape[1]), np.float32)
    for start in range(0, indices.shape[1], _BATCH):
        batch = slice(start, start + _BATCH)
        wanted = indices[:, batch]
        at = np.minimum(np.fmax(wanted, 0), last)
        inside = mode == "nearest" or np.abs(wanted - at).max(axis=0) < _ROUNDING
        if not np.any(inside):
            continue
        low = np.minimum(np.floor(at), np.maximum(last - 1, 0))
        voxels = (strides.astype(float) @ low).astype(np.intp)
        at -= low
        for layer, found in zip(flat, values, strict=True):
            np.multiply(along(0, layer, voxels, at), inside, out=found[batch])
    return values.reshape(*layers, -1)


def linear_weights(size: int, indices: NDArray, mode: str) -> NDArray:
    """The matrix that takes a row of voxels to its values at `indices`."""
    at = np.clip(indices, 0, size - 1)
    weights = np.maximum(1 - np.abs(at[:, None] - np.arange(size)), 0)
    return weights if mode == "nearest" else weights * (np.abs(indices - at) < _ROUNDING)[:, None]


def along_axes(data: NDArray, weights: Iterable[NDArray]) -> NDArray:
    """Apply one matrix along each of the three axes."""
    first, second, third = (matrix.astype(np.float32) for matrix in weights)
    data = second @ np.tensordot(first, data.astype(np.float32, copy=False), 1)
    return np.tensordot(data, third, (2, 1))
