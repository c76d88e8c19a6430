"""A PET DICOM series, in which every place has one slice for each frame."""

import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

import nibabel as nib
import numpy as np
from dcm2niix import bin as program

from alzflow.imaging.reading import (
    BAD_SERIES,
    BAD_SERIES_OR_DISK,
    ROOM_TO_CONVERT,
    UnusableScanError,
)
from alzflow.imaging.slices import Slice, fault, read_slices

# As for a T1, nothing of the header is written or logged.
_OPTIONS = ("-g", "i", "-b", "n", "-z", "n", "-f", "%s")


def convert(files: list[Path], scratch: Path) -> list[Path]:
    """The series as NIfTI files. dcm2niix applies each slice's own scale."""
    slices = read_slices(files)
    if reason := _fault(slices):
        raise UnusableScanError(reason)
    links = scratch / "dicom"
    links.mkdir()
    for number, file in enumerate(files):
        (links / f"{number}.dcm").symlink_to(file.absolute())
    done = subprocess.run([program, *_OPTIONS, "-o", scratch, links], capture_output=True)
    has_room = shutil.disk_usage(scratch).free > ROOM_TO_CONVERT
    if done.returncode in BAD_SERIES + (BAD_SERIES_OR_DISK if has_room else ()):
        raise UnusableScanError(
            "The folder holds no complete, readable PET in DICOM, NIfTI, Analyze, ECAT 7 or "
            "Interfile."
        )
    done.check_returncode()
    images = sorted(scratch.glob("*.nii"))
    converted = sum(np.prod(nib.Nifti1Image.from_filename(image).shape[2:]) for image in images)
    if not images or (len(slices) > 1 and converted != len(slices)):
        raise UnusableScanError("A slice is missing, as one of the DICOM files is cut short.")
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
