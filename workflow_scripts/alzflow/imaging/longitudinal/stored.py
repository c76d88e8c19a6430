"""Reading and writing the stored volumes."""

from pathlib import Path

import nibabel as nib
import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.longitudinal.outputs import INTENSITY_STEP
from alzflow.imaging.volume import Volume


def read_mask(path: Path) -> Volume:
    mask = Volume.load(path)
    return mask.like(np.ascontiguousarray(mask.data > 0))


def read_steps(path: Path, mask: Volume) -> NDArray:
    """One byte for each voxel of `mask`, in C order. Times INTENSITY_STEP, it is the intensity."""
    image = nib.Nifti1Image.from_filename(path)
    if image.shape != mask.shape:
        raise ValueError(f"{path} is not on the grid of the mask.")
    return image.dataobj.get_unscaled()[mask.data]  # type: ignore[attr-defined]


def write_volume(path: Path, intensities: Volume) -> None:
    steps = np.rint(intensities.data / INTENSITY_STEP).astype(np.uint8)
    intensities.like(steps).save(path, INTENSITY_STEP)
