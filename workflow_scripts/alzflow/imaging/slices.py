"""Whether a DICOM series has each slice exactly once.

dcm2niix would resample over a gap, drop a doubled slice, or quietly return a shorter head.
Only geometry is read from the headers, and no other value of theirs is ever quoted.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_TAGS = (
    *("ImagePositionPatient", "SliceThickness"),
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
    """Leaves out what is no DICOM slice, and files that hold a whole volume."""
    return [found for file in files if (found := _read(file))]


def fault(slices: Sequence[Slice]) -> str | None:
    if len(slices) < 2:
        return None
    if (count := len({one.series for one in slices})) > 1:
        return f"The DICOM folder mixes {count} series."
    positions = np.array([one.position for one in slices])
    longest = np.ptp(positions, axis=0).argmax()
    gaps = np.linalg.norm(np.diff(positions[positions[:, longest].argsort()], axis=0), axis=1)
    if doubled := int((gaps < _SAME_PLACE_MM).sum()):
        return f"A slice is doubled: the series has {len(slices)} files, {doubled} too many."
    # With every second slice lost, the gaps are even.
    usual = min(np.median(gaps), _WIDEST_GAP * slices[0].thickness)
    if np.abs(gaps / usual - 1).max() > _UNEVEN:
        return f"A slice is missing, or out of place: there is a gap of {gaps.max():.3g} mm."
    # A lost slice at either end leaves no gap.
    numbers = [one.number for one in slices if one.number is not None]
    if len(slices) < (slices[0].expected or 0) or min(numbers, default=1) == 2:
        return f"A slice is missing at one end of the series, which has {len(slices)}."
    return None


def _read(file: Path) -> Slice | None:
    import pydicom

    with file.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # they quote values
        try:
            header = pydicom.dcmread(stream, stop_before_pixels=True, specific_tags=[*_TAGS])
            x, y, z = map(float, header.ImagePositionPatient)
            number, expected = header.get("InstanceNumber"), header.get("ImagesInAcquisition")
            return Slice(
                (x, y, z),
                float(header.get("SliceThickness") or "inf"),
                None if number is None else int(number),
                None if expected is None else int(expected),
                str(header.get("SeriesInstanceUID")),
            )
        except MemoryError:
            raise
        except Exception:  # pydicom has no error class for a damaged file
            return None
