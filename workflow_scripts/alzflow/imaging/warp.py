"""A deformation, held as displacements on a grid."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.interpolation import trilinear
from alzflow.imaging.volume import Volume

STORED_STEP_MM = 1 / 32
INVERSE_TOLERANCE_MM = 0.1
INVERSE_ITERATIONS = 60


@dataclass(frozen=True)
class Warp:
    """Sends the point x to x + shifts(x). `shifts` has shape (3, *grid), in RAS millimetres."""

    shifts: NDArray
    affine: NDArray

    @classmethod
    def identity(cls, grid: Volume) -> "Warp":
        return cls(np.zeros((3, *grid.shape), np.float32), grid.affine)

    @classmethod
    def load(cls, path: Path) -> "Warp":
        stored = Volume.load(path)
        return cls(np.ascontiguousarray(np.moveaxis(stored.data, -1, 0)), stored.affine)

    def save(self, path: Path) -> None:
        steps = np.rint(np.moveaxis(self.shifts, 0, -1) / STORED_STEP_MM).astype(np.int16)
        Volume(steps, self.affine).save(path, STORED_STEP_MM)

    @property
    def grid(self) -> Volume:
        return Volume(self.shifts[0], self.affine)

    def apply(self, points: NDArray) -> NDArray:
        return points + trilinear(self.shifts, self.grid.indices(points), "nearest")

    def resampled(self, grid: Volume) -> "Warp":
        shifts = [self.grid.like(axis).resampled(grid, mode="nearest").data for axis in self.shifts]
        return Warp(np.array(shifts), grid.affine)

    def targets(self) -> NDArray:
        """Where every voxel of the grid is sent, of shape (3, n)."""
        everywhere = Volume(np.ones(self.shifts.shape[1:], bool), self.affine)
        return everywhere.points() + self.shifts.reshape(3, -1)

    def pull(self, moving: Volume) -> Volume:
        """`moving` as seen through the warp, on the warp's grid."""
        return Volume(moving.sample(self.targets()).reshape(self.shifts.shape[1:]), self.affine)

    def then(self, second: "Warp") -> "Warp":
        """The warp that applies this one and then `second`, on this one's grid."""
        halfway = self.targets()
        further = (second.apply(halfway) - halfway).reshape(self.shifts.shape)
        return Warp(self.shifts + further, self.affine)

    def inverse(self, mask: Volume) -> "Warp":
        """The inverse on the grid of `mask`: exact inside it, a first guess outside."""
        shifts = -self.resampled(mask).shifts
        goals = mask.points()
        sources = goals + shifts[:, mask.data]
        unsettled = np.arange(goals.shape[1])
        for iteration in range(INVERSE_ITERATIONS):
            miss = goals[:, unsettled] - self.apply(sources[:, unsettled])
            # Long steps settle most points; short ones converge where the warp stretches.
            sources[:, unsettled] += (0.8 if iteration < 4 else 0.4) * miss
            unsettled = unsettled[np.abs(miss).max(axis=0) > INVERSE_TOLERANCE_MM]
            if not unsettled.size:
                break
        shifts[:, mask.data] = sources - goals
        return Warp(shifts, mask.affine)

    def jacobian(self) -> Volume:
        """The local ratio of volumes, after to before. It is negative where the warp folds."""
        to_voxels = np.linalg.inv(self.affine[:3, :3]).astype(np.float32)
        rows = [np.gradient(shift) for shift in np.tensordot(to_voxels, self.shifts, 1)]
        for axis in range(3):
            rows[axis][axis][...] += 1
        (a, b, c), (d, e, f), (g, h, i) = rows
        return Volume(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g), self.affine)
