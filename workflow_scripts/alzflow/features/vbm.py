"""Everyone's smoothed, modulated grey matter, as one matrix that is read from disk as needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np
from scipy.ndimage import gaussian_filter

from alzflow.files import atomic, read_json, write_json
from alzflow.imaging.volume import FWHM_PER_SIGMA

MIN_GREY_MATTER_PROBABILITY = 0.2


@dataclass(frozen=True)
class VbmMatrix:
    """One row per participant, and one column per voxel of `mask`, in C order."""

    participants: list[str]
    voxels: np.ndarray
    mask: np.ndarray
    affine: np.ndarray

    @property
    def voxel_ml(self) -> float:
        return float(abs(np.linalg.det(self.affine))) / 1000


def write_vbm_matrix(
    maps: Mapping[str, Path], template_gm: Path, smoothing_mm: float, path: Path
) -> None:
    """Write `path` (.npy), and beside it its mask and its list of participants."""
    template = nib.Nifti1Image.from_filename(template_gm)
    mask = template.get_fdata(dtype=np.float32) > MIN_GREY_MATTER_PROBABILITY
    sigma = smoothing_mm / FWHM_PER_SIGMA / nib.affines.voxel_sizes(template.affine)
    participants = sorted(maps)
    header = {"descr": "<f4", "fortran_order": False, "shape": (len(maps), int(mask.sum()))}
    # Rows are appended, not mapped: a full disk then raises an error, where a map would crash.
    with atomic(path) as partial, partial.open("wb") as matrix:
        np.lib.format.write_array_header_1_0(matrix, header)
        for participant in participants:
            grey = nib.Nifti1Image.from_filename(maps[participant]).get_fdata(dtype=np.float32)
            matrix.write(gaussian_filter(grey, sigma)[mask].astype("<f4").tobytes())
        with atomic(_mask_path(path)) as partial_mask:
            nib.Nifti1Image(mask.astype(np.uint8), template.affine).to_filename(partial_mask)
        write_json(
            path.with_suffix(".json"),
            {"format": 1, "smoothing_mm": smoothing_mm, "participants": participants},
        )


def read_vbm_matrix(path: Path) -> VbmMatrix:
    mask = nib.Nifti1Image.from_filename(_mask_path(path))
    return VbmMatrix(
        participants=read_json(path.with_suffix(".json"))["participants"],
        voxels=np.load(path, mmap_mode="r"),
        mask=np.asarray(mask.dataobj) > 0,
        affine=np.asarray(mask.affine),
    )


def _mask_path(matrix: Path) -> Path:
    return matrix.with_name(f"{matrix.stem}_mask.nii.gz")
