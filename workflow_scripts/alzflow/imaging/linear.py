"""Linear registration by Gauss-Newton steps on the share of variance that a model leaves over.

The model is a linear mix of fixed maps, with weights of its own in each block of points. So it
needs no common intensity scale, and with small blocks it ignores shading and regional uptake.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from nibabel.affines import from_matvec
from nibabel.quaternions import quat2mat
from numpy.typing import NDArray

from alzflow.imaging.interpolation import trilinear
from alzflow.imaging.volume import Volume, transform_points

# A turn is measured by how far it moves the cortex.
RADIUS_MM = 70
LONGEST_MOVE_MM = 12
LONGEST_STRIDE = 4
# With less of the points in view, a good fit means nothing.
LEAST_IN_VIEW = 0.4
# A block with fewer points fits anything.
LEAST_POINTS = 13
RIDGE = 1e-4
# The degrees of freedom of a fit. A similarity has one scale.
RIGID, SIMILARITY, AFFINE = 6, 7, 12
# What those beyond a rigid move's do: a scale, two uneven scales and three shears.
_STRETCHES = np.array(
    [np.diag(scales) for scales in ((1, 1, 1), (1, -1, 0), (0, 1, -1))]
    + [np.outer(1 - axis, 1 - axis) * (1 - np.eye(3)) for axis in np.eye(3)],
    np.float32,
)


@dataclass(frozen=True)
class Image:
    """A smooth volume, and the mask of the voxels that the scanner saw."""

    values: Volume
    view: Volume

    @cached_property
    def _with_slopes(self) -> NDArray:
        data = self.values.data
        return np.array([data, *np.gradient(data)], np.float32)

    @cached_property
    def _bordered_view(self) -> Volume:
        return Volume(
            np.pad(self.view.data, 1), self.view.affine @ from_matvec(np.eye(3), [-1] * 3)
        )

    def sample_with_slopes(self, points: NDArray) -> NDArray:
        """The value and its slopes per voxel, of shape (n, 4)."""
        return trilinear(self._with_slopes, self.values.indices(points), "nearest").T

    def sees(self, points: NDArray) -> NDArray:
        return self._bordered_view.nearest(points)


@dataclass(frozen=True)
class Fit:
    # From the target's points to the image's.
    matrix: NDArray
    # The multiple correlation of the image with the model, within blocks.
    correlation: float


class Target:
    """The fixed side: a mask's points in blocks, and the model's maps at each of them."""

    def __init__(self, mask: Volume, maps: list[Volume], block_mm: float = np.inf) -> None:
        self.points = mask.points()
        self._centre = self.points.mean(axis=1)
        cells = (np.array(np.nonzero(mask.data)) * mask.spacing[:, None] / block_mm).astype(int)
        _, block, sizes = np.unique(
            np.ravel_multi_index(tuple(cells), mask.shape), return_inverse=True, return_counts=True
        )
        self.points = self.points[:, np.argsort(block, kind="stable")]
        # Blocks are padded to one length, so that all are solved in one call.
        filled = np.arange(sizes.max()) < sizes[:, None]
        self._places, self._shape = np.flatnonzero(filled), filled.shape
        columns = np.array([one.sample(self.points, "nearest") for one in maps]).T
        self._maps = columns / np.abs(columns).max()

    def fit(
        self,
        image: Image,
        start: NDArray,
        tolerance_mm: float,
        steps: int = 30,
        freedoms: int = RIGID,
    ) -> Fit:
        matrix, move, last_step = start, np.zeros(freedoms), np.zeros(freedoms)
        for _ in range(steps):
            step, correlation = self._step(image, matrix, freedoms)
            # Noise in the slopes shortens every step. The last move's effect shows by how much.
            effect = move @ (last_step - step)
            stride = np.clip(move @ move / effect, 1, LONGEST_STRIDE) if effect > 0 else 1
            length = stride * np.linalg.norm(step)
            move, last_step = stride * step * LONGEST_MOVE_MM / max(length, LONGEST_MOVE_MM), step
            stretch = np.tensordot(move[RIGID:] / RADIUS_MM, _STRETCHES[: freedoms - RIGID], 1)
            linear = quat2mat([1, *move[3:RIGID] / (2 * RADIUS_MM)]) @ (np.eye(3) + stretch)
            matrix = matrix @ from_matvec(linear, move[:3] + self._centre - linear @ self._centre)
            if length < tolerance_mm:
                break
        return Fit(matrix, correlation)

    def correlation(self, image: Image, matrix: NDArray) -> float:
        return self._step(image, matrix, RIGID)[1]

    def _products(self, rows: NDArray, seen: NDArray) -> tuple[NDArray, NDArray]:
        """Each block's products of the centred columns, and its count, if it has enough points."""
        blocks = np.zeros((np.prod(self._shape), rows.shape[1] + 1))
        blocks[self._places] = np.c_[rows, np.ones(len(rows), rows.dtype)] * seen[:, None]
        blocks = blocks.reshape(*self._shape, -1)
        raw = blocks.mT @ blocks
        raw = raw[raw[:, -1, -1] >= LEAST_POINTS]
        sums, counts = raw[:, :-1, -1:], raw[:, -1:, -1:]
        return raw[:, :-1, :-1] - sums * sums.mT / counts, counts.ravel()

    def _step(self, image: Image, matrix: NDArray, freedoms: int) -> tuple[NDArray, float]:
        """The next shift, turn and stretch, and the correlation before them."""
        points = transform_points(matrix, self.points)
        seen = image.sees(points)
        if seen.mean() < LEAST_IN_VIEW:
            return np.zeros(freedoms), 0.0
        sampled = image.sample_with_slopes(points)
        shifts = sampled[:, 1:] @ (np.linalg.inv(image.values.affine) @ matrix)[:3, :3]
        arms = self.points.T - self._centre
        turns = np.cross(arms, shifts) / RADIUS_MM
        stretches = np.einsum("snj,nj->ns", arms @ _STRETCHES[: freedoms - RIGID], shifts)
        columns = [sampled[:, :1], shifts, turns, stretches / RADIUS_MM, self._maps]
        products, counts = self._products(np.concatenate(columns, axis=1, dtype=np.float32), seen)
        own = freedoms + 1
        total, mixed = products[:, :own, :own], products[:, own:, :own]
        maps = products[:, own:, own:]
        left = total - mixed.mT @ np.linalg.solve(maps + RIDGE * np.eye(maps.shape[1]), mixed)
        if not left[:, 0, 0].any():
            return np.zeros(freedoms), 0.0
        share = left[:, 0, 0].sum() / total[:, 0, 0].sum()
        variances = left[:, 0, 0] / (counts - maps.shape[1] - 1)
        return _descent(total, left, variances), float(np.sqrt(max(1 - share, 0)))


def _descent(total: NDArray, left: NDArray, variances: NDArray) -> NDArray:
    """From each block's products of the image and its slopes, before and after the model.

    Blocks that the model fits badly, as at a lesion or a faulty segmentation, count for little.
    """
    weights = 1 / (variances + np.median(variances[variances != 0]) / 2)
    total, left = np.tensordot(weights, total, 1), np.tensordot(weights, left, 1)
    slope = left[0, 0] / total[0, 0] * total[1:, 0] - left[1:, 0]
    return np.linalg.lstsq(left[1:, 1:], slope)[0]
