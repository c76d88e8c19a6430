"""A 3-D array with its place in the world, and the ways to resample one."""

from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.affines import voxel_sizes
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.files import atomic

FWHM_PER_SIGMA = 2.355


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
    def load(cls, path: Path) -> "Volume":
        image = nib.Nifti1Image.from_filename(path)
        data = np.asanyarray(image.dataobj)
        return cls(data.astype(np.float32) if data.dtype.kind == "f" else data, image.affine)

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
        return transform_points(self.affine, np.array(np.nonzero(self.data), np.float32))

    def sample(self, points: NDArray, mode: str = "constant") -> NDArray:
        indices = transform_points(np.linalg.inv(self.affine), points)
        return ndimage.map_coordinates(self.data, indices, np.float32, 1, mode)

    def sample_labels(self, points: NDArray) -> NDArray:
        """The label with the most trilinear weight, which is smoother than the nearest one."""
        indices = transform_points(np.linalg.inv(self.affine), points) + 1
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
        indices = np.rint(transform_points(np.linalg.inv(self.affine), points)).astype(np.intp)
        return self.data[tuple(np.clip(indices, 0, np.array(self.shape)[:, None] - 1))]

    def resampled(self, grid: "Volume", order: int = 1, mode: str = "constant") -> "Volume":
        data = ndimage.affine_transform(
            self.data,
            np.linalg.inv(self.affine) @ grid.affine,
            output_shape=grid.shape,
            output=np.float32 if order else self.data.dtype,
            order=order,
            mode=mode,
        )
        return grid.like(data)

    def smoothed(self, sigma_mm: float | NDArray) -> "Volume":
        sigma = sigma_mm / self.spacing
        return self.like(ndimage.gaussian_filter(self.data, sigma, output=np.float32, truncate=3))

    def grid(self, spacing_mm: float) -> "Volume":
        """An empty volume over the same box, with cubic voxels."""
        scale = spacing_mm / self.spacing
        shape = np.floor((np.array(self.shape) - 1) / scale + 1e-6).astype(int) + 1
        return Volume(np.zeros(shape, np.float32), self.affine @ np.diag([*scale, 1]))

    def antialiased(self, grid: "Volume") -> "Volume":
        """Smoothed just enough to be sampled on a grid that may be coarser."""
        extra_width = np.sqrt(np.maximum(grid.spacing.mean() ** 2 - self.spacing**2, 0))
        return self.smoothed(extra_width / FWHM_PER_SIGMA)

    def reduced(self, grid: "Volume") -> "Volume":
        return self.antialiased(grid).resampled(grid)

    def box(self, margin_mm: float = 0) -> tuple[slice, ...]:
        """The slices that hold every non-zero voxel and a margin."""
        (tight,) = ndimage.find_objects((self.data != 0).view(np.uint8))
        margins = np.ceil(margin_mm / self.spacing).astype(int)
        return tuple(
            slice(max(side.start - margin, 0), side.stop + margin)
            for side, margin in zip(tight, margins, strict=True)
        )

    def cropped(self, box: tuple[slice, ...]) -> "Volume":
        shift = np.eye(4)
        shift[:3, 3] = [side.start for side in box]
        return Volume(np.ascontiguousarray(self.data[box]), self.affine @ shift)
