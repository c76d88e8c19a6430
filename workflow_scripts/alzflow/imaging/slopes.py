"""Making dcm2niix apply each slice's own scale.

It gives all slices one scale in two cases: if their slopes differ by less than about 1e-7, as in
some of ADNI's PET, and if they are the frames of an enhanced file from Siemens or GE. It is then
handed copies: classic slices whose scales are all larger by one gain. The gain is taken out of
its result.
"""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import nibabel as nib
import numpy as np

from alzflow.imaging.slices import PER_FRAME, from_header

if TYPE_CHECKING:
    from pydicom import Dataset

_SCALE = ("RescaleSlope", "RescaleIntercept")
_GROUPS = ("SharedFunctionalGroupsSequence", PER_FRAME)
# Scales that differ by more than this are told apart, with a wide margin.
_DISTINCT = 1e-3
_LIFTED_SLOPE = 1e3


class _File(NamedTuple):
    scales: list[tuple[float, float]]
    is_enhanced: bool
    is_pet: bool


def gain_needed(files: list[Path]) -> float | None:
    """None if dcm2niix gets the series right without copies."""
    tags = (*_SCALE, *_GROUPS, "Modality")
    found = [one for file in files if (one := from_header(file, tags, _described))]
    scales = np.array([scale for one in found for scale in one.scales]).reshape(-1, 2)
    if not (scales[:, 0].any() and np.isfinite(scales).all()):
        return None
    spread = np.ptp(scales, axis=0).max()
    # It also takes the time points in those makers' enhanced PET for thinner slices.
    if 0 < spread < _DISTINCT or any(one.is_enhanced and (spread or one.is_pet) for one in found):
        return _LIFTED_SLOPE / float(np.abs(scales[:, 0]).max())
    return None


def write_copies(files: list[Path], gain: float, folder: Path) -> bool:
    """False if one of the series' images is damaged. Other files are left out."""
    numbers = {file: from_header(file, ("InstanceNumber", "Rows"), _number) for file in files}
    count = 0
    for _, file in sorted((number, file) for file, number in numbers.items() if number is not None):
        if not (contents := from_header(file, None, partial(_copies, gain=gain, first=count + 1))):
            return False
        for content in contents:
            count += 1
            (folder / f"{count}.dcm").write_bytes(content)
    return True


def remove_gain(image: Path, gain: float) -> None:
    with image.open("r+b") as stream:
        header = nib.Nifti1Header.from_fileobj(stream)
        header["scl_slope"] = (header["scl_slope"] or 1) / gain
        header["scl_inter"] /= gain
        stream.seek(0)
        stream.write(header.binaryblock)


def _described(header: "Dataset") -> _File:
    scales = [
        (float(holder.RescaleSlope), float(holder.get("RescaleIntercept") or 0))
        for holder in _holders(header)
    ]
    return _File(scales, PER_FRAME in header, header.get("Modality") == "PT")


def _number(header: "Dataset") -> int | None:
    return int(header.get("InstanceNumber") or 0) if "Rows" in header else None


def _copies(header: "Dataset", gain: float, first: int) -> list[bytes]:
    from alzflow.imaging.enhanced import as_slices  # it imports pydicom, which is slow to load

    contents = []
    for one in as_slices(header, first) if PER_FRAME in header else [header]:
        scale = float(one.get("RescaleSlope", 1)), float(one.get("RescaleIntercept") or 0)
        one.RescaleSlope, one.RescaleIntercept = (f"{value * gain:.9g}" for value in scale)
        one.save_as(content := BytesIO())
        contents.append(content.getvalue())
    return contents


def _holders(header: "Dataset") -> Iterator["Dataset"]:
    """A classic file has one scale. An enhanced one may have one for each of its frames."""
    groups = (group for name in _GROUPS for group in header.get(name) or ())
    nested = (one for g in groups for one in g.get("PixelValueTransformationSequence") or ())
    return (one for one in (header, *nested) if one.get("RescaleSlope") is not None)
