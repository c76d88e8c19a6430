"""Volumes to and from ITK, whose axes run in reverse and whose world is LPS."""

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from alzflow.imaging.volume import Volume

RAS_TO_LPS = np.array([-1, -1, 1], np.float32)


def geometry(volume: Volume) -> tuple[list[float], list[float], NDArray]:
    """ITK's origin, spacing and direction matrix."""
    lps = RAS_TO_LPS[:, None] * volume.affine[:3]
    return lps[:, 3].tolist(), volume.spacing.tolist(), lps[:, :3] / volume.spacing


def to_itk(volume: Volume, dtype: type = np.float32) -> sitk.Image:
    image = sitk.GetImageFromArray(np.ascontiguousarray(volume.data.T, dtype))
    origin, spacing, direction = geometry(volume)
    image.SetOrigin(origin)
    image.SetSpacing(spacing)
    image.SetDirection(direction.ravel().tolist())
    return image


def voxels(image: sitk.Image) -> NDArray:
    return np.ascontiguousarray(sitk.GetArrayViewFromImage(image).swapaxes(0, 2), np.float32)
