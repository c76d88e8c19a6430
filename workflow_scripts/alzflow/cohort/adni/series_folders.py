"""What the names in `ADNI/<PTID>/<description>/<date and time>/<I or S id>/` say."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import IO, BinaryIO, cast

from alzflow.cohort.pieces import NIFTI, image_id, is_image_file

_PTID = re.compile(r"[0-9]{3}_S_[0-9]{4,5}")
_ID_FOLDER = re.compile(r"[IS][0-9]+")
_TIME = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})(?:_([0-9]{2})_([0-9]{2})_([0-9]{2}))?[.0-9]*")
# A slash in a description may make more than one folder of it.
_DEEPEST_DESCRIPTION = 3
_FIELD_STRENGTH_TAG = 0x00180087


@dataclass(frozen=True)
class Acquisition:
    participant: str
    description: str
    time: datetime


def read_folder_names(parts: Sequence[str]) -> Acquisition | None:
    """None unless the path is that of a series."""
    if len(parts) < 4 or not _ID_FOLDER.fullmatch(parts[-1]):
        return None
    if not (time := _TIME.fullmatch(parts[-2])):
        return None
    for start in range(len(parts) - 3, max(len(parts) - 3 - _DEEPEST_DESCRIPTION, 0), -1):
        if _PTID.fullmatch(parts[start - 1]):
            year, month, day, hour, minute, second = (int(n or 0) for n in time.groups())
            try:
                when = datetime(year, month, day, hour, minute, second)
            except ValueError:
                return None
            return Acquisition(parts[start - 1], "_".join(parts[start:-2]), when)
    return None


def by_image(folder_name: str, names: Iterable[str]) -> dict[str, list[str]]:
    """The names of each image's files, sorted. An `S` folder can hold two images."""
    images: dict[str, list[str]] = {}
    for name in sorted(filter(is_image_file, names)):
        images.setdefault(image_id(name) or folder_name, []).append(name)
    if folder_name.startswith("S") and len(images) > 1:
        images.pop(folder_name, None)
    return images


def telling_name(names: Sequence[str]) -> str:
    """The file that stands for its image: one that ADNI named, if there is any."""
    return next(filter(image_id, names), names[0])


def has_mr_header(name: str) -> bool:
    return "_PT_" not in name and not name.lower().endswith(NIFTI)


def header_field_strength(stream: IO[bytes]) -> float | None:
    """Reads no further than that one value. Whatever is wrong with the file, its job will say."""
    from pydicom.filereader import read_partial
    from pydicom.tag import Tag

    try:
        with warnings.catch_warnings(action="ignore"):  # they quote the header
            header = read_partial(
                cast(BinaryIO, stream),
                stop_when=lambda tag, *_: int(tag) > _FIELD_STRENGTH_TAG,
                specific_tags=[Tag(_FIELD_STRENGTH_TAG)],
            )
            return tesla(float(header.MagneticFieldStrength))
    except Exception:  # pydicom has no error class for a damaged file
        return None


def tesla(value: float | None) -> float | None:
    """The nominal strength. Scanners report 1.494 and 2.89, and some old ones use gauss."""
    if value is None:
        return None
    value = value / 10_000 if value > 100 else value
    return next((nominal for nominal in (1.5, 3.0) if abs(value - nominal) < 0.3), None)
