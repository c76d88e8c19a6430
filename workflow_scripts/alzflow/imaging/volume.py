"""A 3-D array with its place in the world, and the ways to resample one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
from nibabel.affines import from_matvec, voxel_sizes
from numpy.typing import ArrayLike, NDArray

from alzflow.files import atomic
from alzflow.imaging.interpolation import along_axes, linear_weights, trilinear

FWHM_PER_SIGMA = np.sqrt(8 * np.log(2))
EVERYWHERE = (slice(0, None),) * 3
_REACH_SIGMAS = 3


def transform_points(matrix: NDArray, points: NDArray) -> NDArray:
    """Apply a 4 x 4 matrix to points of shape (3, n)."""
    matrix = matrix.astype(np.float32)
    return matrix[:3, :3] @ points.astype(np.float32, copy=False) + matrix[:3, 3:]


@dataclass(frozen=True)
class Volume:
    """Voxels, and the matrix from their indices to RAS millimetres."""

    data: NDArray
    affine: NDArray

    @classmethod
    def load(cls, path: Path, box: tuple[slice, ...] = EVERYWHERE) -> "Volume":
        """Cropped before it is scaled, which would take longer than reading the file."""
        image = nib.Nifti1Image.from_filename(path)
        stored: Any = image.dataobj
        part = cls(stored.get_unscaled(), image.affine).cropped(box)
        if part.data.dtype.kind != "f" and (stored.slope, stored.inter) == (1, 0):
            return part
        return part.like(part.data.astype(np.float32) * float(stored.slope) + float(stored.inter))

    def save(self, path: Path, step: float | None = None) -> None:
        """Write a NIfTI file. With `step`, the integer voxels count multiples of it."""
        image = nib.Nifti1Image(self.data, self.affine)
        image.header.set_xyzt_units("mm")
        if step is not None:
            image.header.set_slope_inter(step, 0)
        with atomic(path) as partial:
            image.to_filename(partial)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape[:3]

    @property
    def spacing(self) -> NDArray:
        return voxel_sizes(self.affine)

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine[:3, :3]))) / 1000

    @property
    def face_mm2(self) -> float:
        """The area of a voxel's typical face."""
        return (1000 * self.voxel_ml) ** (2 / 3)

    @property
    def total_ml(self) -> float:
        return float(self.data.sum(dtype=np.float64)) * self.voxel_ml

    def like(self, data: NDArray) -> "Volume":
        return Volume(data, self.affine)

    def moved(self, matrix: NDArray) -> "Volume":
        """The same voxels, with `matrix` applied to their positions."""
        return Volume(self.data, matrix @ self.affine)

    def filled(self, values: NDArray) -> "Volume":
        """For a mask: `values` in its voxels and zero elsewhere."""
        data = np.zeros(self.shape + values.shape[1:], values.dtype)
        data[self.data] = values
        return self.like(data)

    def points(self) -> NDArray:
        """For a mask: the positions of its voxels, of shape (3, n)."""
        indices = np.unravel_index(np.flatnonzero(self.data), self.shape)
        return transform_points(self.affine, np.array(indices, np.float32))

    def local_mean(self, values: NDArray, sigma_mm: float) -> NDArray:
        """For a mask: `values` of its voxels, smoothed with no help from outside it."""
        return (
            self.filled(values).smoothed(sigma_mm).data[self.data]
            / self.smoothed(sigma_mm).data[self.data]
        )

    def detail(self, values: NDArray, sigma_mm: float) -> NDArray:
        return values - self.local_mean(values, sigma_mm)

    def indices(self, points: NDArray) -> NDArray:
        return transform_points(np.linalg.inv(self.affine), points)

    def holds(self, points: NDArray) -> NDArray:
        """Whether each point lies between the outermost voxels' centres."""
        indices = self.indices(points)
        return ((indices >= 0) & (indices <= np.array(self.shape)[:, None] - 1)).all(axis=0)

    def sample(self, points: NDArray, mode: str = "constant") -> NDArray:
        return trilinear(self.data, self.indices(points), mode)

    def sample_labels(self, points: NDArray) -> NDArray:
        """The label with the most trilinear weight, which is smoother than the nearest one."""
        indices = self.indices(points) + 1
        padded = np.pad(self.data, 1)
        indices = np.clip(indices, 0, np.array(padded.shape)[:, None] - 1.001, dtype=np.float32)
        low = indices.astype(np.intp)
        corners = np.array(list(np.ndindex(2, 2, 2)))[:, :, None]
        labels = np.array([padded[tuple(low + corner)] for corner in corners])
        mixed = (labels != labels[0]).any(axis=0)
        rivals = labels[:, mixed]
        weights = (1 - np.abs((indices - low)[:, mixed] - corners)).prod(axis=1)
        votes = np.array([(weights * (rivals == rival)).sum(axis=0) for rival in rivals])
        labels[0, mixed] = np.take_along_axis(rivals, votes.argmax(axis=0)[None], 0)[0]
        return labels[0]

    def nearest(self, points: NDArray) -> NDArray:
        """The voxel that holds each point, with any further axes; beyond the edge, the edge's."""
        indices = np.rint(self.indices(points)).astype(np.intp)
        voxels = np.ravel_multi_index(tuple(indices), self.shape, mode="clip")
        return self.data.reshape(-1, *self.data.shape[3:]).take(voxels, axis=0)

    def resampled(self, grid: "Volume", order: int = 1, mode: str = "constant") -> "Volume":
        to_own = np.linalg.inv(self.affine) @ grid.affine
        if not order:
            from scipy import ndimage

            return grid.like(ndimage.affine_transform(self.data, to_own, 0, grid.shape, None, 0))
        if weights := self._weights_by_axis(grid, mode):
            return grid.like(along_axes(self.data, weights))
        data, found = np.ascontiguousarray(self.data), np.empty(grid.shape, np.float32)
        first = transform_points(to_own, np.indices((1, *grid.shape[1:])).reshape(3, -1))
        for number, plane in enumerate(found.reshape(len(found), -1)):
            plane[:] = trilinear(data, first + (number * to_own[:3, :1]).astype(np.float32), mode)
        return grid.like(found)

    def _weights_by_axis(self, grid: "Volume", mode: str = "constant") -> list[NDArray]:
        """If the grid's axes run along this volume's, each can be interpolated on its own."""
        to_own = np.linalg.inv(self.affine) @ grid.affine
        steps = np.diag(to_own)[:3]
        if not np.allclose(to_own[:3, :3], np.diag(steps), 0, 1e-9):
            return []
        return [
            linear_weights(self.shape[axis], to_own[axis, 3] + step * np.arange(length), mode)
            for axis, (step, length) in enumerate(zip(steps, grid.shape, strict=True))
        ]

    def smoothed(self, sigma_mm: float | NDArray) -> "Volume":
        return self.like(_gaussian(self.data, sigma_mm / self.spacing))

    def grid(self, spacing_mm: float) -> "Volume":
        """An empty volume over the same box, with cubic voxels."""
        scale = spacing_mm / self.spacing
        shape = np.floor((np.array(self.shape) - 1) / scale + 1e-6).astype(int) + 1
        return Volume(np.zeros(shape, np.float32), self.affine @ np.diag([*scale, 1]))

    def antialiased(self, grid: "Volume") -> "Volume":
        """Smoothed just enough to be sampled on a grid that may be coarser."""
        return self.smoothed(self._antialiasing_mm(grid))

    def _antialiasing_mm(self, grid: "Volume") -> NDArray:
        return np.sqrt(np.maximum(grid.spacing.mean() ** 2 - self.spacing**2, 0)) / FWHM_PER_SIGMA

    def reduced(self, grid: "Volume") -> "Volume":
        """Antialiased and resampled."""
        sigmas = self._antialiasing_mm(grid) / self.spacing
        if weights := self._weights_by_axis(grid):
            smoothers = [
                _gaussian(np.eye(size), (sigma, 0))
                for size, sigma in zip(self.shape, sigmas, strict=True)
            ]
            return grid.like(along_axes(self.data, map(np.matmul, weights, smoothers)))
        corners = np.array(list(np.ndindex(2, 2, 2))).T * (np.array(grid.shape)[:, None] - 1)
        near = self.around(transform_points(grid.affine, corners), _REACH_SIGMAS * sigmas + 2)
        return near.antialiased(grid).resampled(grid)

    def around(self, points: NDArray, margin_voxels: NDArray) -> "Volume":
        """The part that holds these points and a margin. It is never empty."""
        reached, last = self.indices(points), np.array(self.shape) - 1
        starts = np.clip(reached.min(axis=1) - margin_voxels, 0, last).astype(int)
        stops = np.clip(np.ceil(reached.max(axis=1) + margin_voxels), 0, last).astype(int) + 1
        return self.cropped(tuple(map(slice, starts, stops)))

    def box(self, margin_mm: float = 0) -> tuple[slice, ...]:
        """The slices that hold every non-zero voxel and a margin."""
        used = [np.flatnonzero(self.data.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
        margins = np.ceil(margin_mm / self.spacing).astype(int)
        return tuple(
            slice(max(side[0] - margin, 0), side[-1] + 1 + margin)
            for side, margin in zip(used, margins, strict=True)
        )

    def cropped(self, box: tuple[slice, ...]) -> "Volume":
        shift = np.eye(4)
        shift[:3, 3] = [side.start for side in box]
        return Volume(np.ascontiguousarray(self.data[box]), self.affine @ shift)

    def padded(self, margin_mm: float) -> "Volume":
        margin = np.ceil(margin_mm / self.spacing).astype(int)
        shift = from_matvec(np.eye(3), -margin)
        return Volume(np.pad(self.data, np.c_[margin, margin]), self.affine @ shift)

    def holding(self, part: "Volume", box: tuple[slice, ...]) -> "Volume":
        """This grid, with `part` back in the box that it was cropped to and zero elsewhere."""
        data = np.zeros(self.shape, part.data.dtype)
        data[box] = part.data
        return self.like(data)


def _gaussian(data: NDArray, sigmas: ArrayLike) -> NDArray:
    # Imported late: it would be a fifth of the short jobs that only sample.
    from scipy import ndimage

    return ndimage.gaussian_filter(data, sigmas, output=np.float32, truncate=_REACH_SIGMAS)
