"""A PET DICOM series, in which every place has one slice for each frame."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import nibabel as nib
import numpy as np

from alzflow.imaging.conversion import converted
from alzflow.imaging.reading import CUT_SLICE, UnusableScanError
from alzflow.imaging.slices import Slice, fault, read_slices


def convert(files: list[Path], scratch: Path) -> list[Path]:
    """The series as NIfTI files."""
    slices = read_slices(files)
    if reason := _fault(slices):
        raise UnusableScanError(reason)
    images = converted(files, scratch)
    if images is None:
        raise UnusableScanError(
            "The scan holds no complete, readable PET in DICOM, NIfTI, Analyze, ECAT 7 or "
            "Interfile. A file may be cut short or damaged, so copy the scan again."
        )
    count = sum(np.prod(nib.Nifti1Image.from_filename(image).shape[2:]) for image in images)
    if not images or (len(slices) > 1 and count != len(slices)):
        raise UnusableScanError(CUT_SLICE)
    return images


def _fault(slices: list[Slice]) -> str | None:
    # Slices are counted and numbered through all frames, so neither says anything of one frame.
    one_frame = Counter(
        replace(one, position=tuple(np.round(one.position, 2)), number=None, expected=None)
        for one in slices
    )
    if reason := fault(list(one_frame)):
        return reason
    if len(counts := set(one_frame.values())) > 1:
        return (
            f"A slice is missing or doubled: some places have {min(counts)} slices, "
            f"and others {max(counts)}."
        )
    return None
