"""Whether a DICOM series has each slice exactly once.

dcm2niix would resample over a gap, drop a doubled slice, or quietly return a shorter head.
No value of a header but its geometry is ever quoted.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

if TYPE_CHECKING:
    from pydicom import Dataset

Taken = TypeVar("Taken")

PER_FRAME = "PerFrameFunctionalGroupsSequence"
_TAGS = (
    *("ImagePositionPatient", "SliceThickness", PER_FRAME),
    *("InstanceNumber", "ImagesInAcquisition", "SeriesInstanceUID"),
)
_SAME_PLACE_MM = 0.01
# Positions are stored rounded, so gaps differ a little. A missing slice doubles one.
_UNEVEN = 0.25
# In slice thicknesses.
_WIDEST_GAP = 1.5


@dataclass(frozen=True)
class Slice:
    position: tuple[float, ...]
    thickness: float
    number: int | None
    expected: int | None
    series: str


def read_slices(files: Iterable[Path]) -> list[Slice]:
    """Each frame of an enhanced file is a slice. What is no DICOM image is left out."""
    return [one for file in files for one in from_header(file, _TAGS, _slices) or ()]


def fault(slices: Sequence[Slice]) -> str | None:
    if len(slices) < 2:
        return None
    if (count := len({one.series for one in slices})) > 1:
        return f"The DICOM folder mixes {count} series."
    positions = np.array([one.position for one in slices])
    longest = np.ptp(positions, axis=0).argmax()
    gaps = np.linalg.norm(np.diff(positions[positions[:, longest].argsort()], axis=0), axis=1)
    if doubled := int((gaps < _SAME_PLACE_MM).sum()):
        if 2 * doubled >= len(slices):
            return (
                "Every slice is doubled: the series holds several images, such as echoes, or a "
                "copy of each file. Convert it with dcm2niix, and name the T1 among the results."
            )
        return f"A slice is doubled: the series has {len(slices)} slices, {doubled} too many."
    # With every second slice lost, the gaps are even.
    usual = min(np.median(gaps), _WIDEST_GAP * slices[0].thickness)
    if np.abs(gaps / usual - 1).max() > _UNEVEN:
        return f"A slice is missing, or out of place: there is a gap of {gaps.max():.3g} mm."
    # A lost slice at either end leaves no gap.
    numbers = [one.number for one in slices if one.number is not None]
    if len(slices) < (slices[0].expected or 0) or min(numbers, default=1) == 2:
        return f"A slice is missing at one end of the series, which has {len(slices)}."
    return None


def is_dicom(file: Path) -> bool:
    """By its content, as DICOM files have any ending or none. The oldest have no such mark."""
    with file.open("rb") as stream:
        return stream.read(132)[128:] == b"DICM" or file.suffix.lower() in (".dcm", ".ima")


def fault_alone(file: Path) -> str | None:
    """Of a DICOM file that is named in place of a folder, and so has to hold the whole scan."""
    frames = from_header(file, ("NumberOfFrames", "Rows"), _frames)
    if not frames:
        return (
            "The DICOM file is cut short, damaged or not an image. Copy it again, or name the "
            "folder that holds the series."
        )
    if frames == 1:
        return (
            "The DICOM file holds one slice of a series, not a whole scan. Name the folder that "
            "holds all the slices instead."
        )
    return None


def from_header(
    file: Path, tags: Sequence[str] | None, take: Callable[["Dataset"], Taken]
) -> Taken | None:
    """What `take` makes of these elements, or of the whole file. None if either fails."""
    import pydicom

    with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # they quote values
        try:
            if tags is None:
                return take(pydicom.dcmread(stream))
            return take(pydicom.dcmread(stream, stop_before_pixels=True, specific_tags=[*tags]))
        except MemoryError:
            raise
        except Exception:  # pydicom has no error class for a damaged file
            return None


def _frames(header: "Dataset") -> int:
    return int(header.get("NumberOfFrames") or 1) if "Rows" in header else 0


def _slices(header: "Dataset") -> list[Slice]:
    if PER_FRAME not in header:
        return [_slice(header)]
    series = str(header.get("SeriesInstanceUID"))
    frames = header[PER_FRAME].value
    places = (frame.PlanePositionSequence[0].ImagePositionPatient for frame in frames)
    return [Slice(tuple(map(float, place)), np.inf, None, None, series) for place in places]


def _slice(header: "Dataset") -> Slice:
    x, y, z = map(float, header.ImagePositionPatient)
    number, expected = header.get("InstanceNumber"), header.get("ImagesInAcquisition")
    return Slice(
        (x, y, z),
        float(header.get("SliceThickness") or "inf"),
        None if number is None else int(number),
        None if expected is None else int(expected),
        str(header.get("SeriesInstanceUID")),
    )
