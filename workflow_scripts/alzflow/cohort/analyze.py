"""Telling an Analyze image, which has no orientation, from the other kinds of .hdr and .img.

A NIfTI pair has its own orientation, and so has an Analyze pair with an SPM .mat file.
The index and the scans' jobs both go by this, so it needs no imaging library.
"""

import gzip
import re
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from alzflow.cohort.pieces import NIFTI, Pieces

HEADERS = (".hdr", ".hdr.gz")
HEADER_BYTES = 348
# Of a folder that holds an image in one of these forms too, that form is read.
_PREFERRED = (".dcm", *NIFTI, ".v", ".i", ".i.hdr")
_PART = re.compile(r"(.*\.)(hdr|img)(\.gz)?", re.IGNORECASE | re.DOTALL)
_SIZE_FIELDS = (HEADER_BYTES.to_bytes(4, "little"), HEADER_BYTES.to_bytes(4, "big"))
_NIFTI_MAGIC = (b"ni1\0", b"n+1\0")

# The first bytes of the file of some name, or none if it cannot be read.
Start = Callable[[str], bytes]


@dataclass(frozen=True)
class WithAxes:
    """A scan's files, and the way that their axes run if they do not say it themselves."""

    files: Path | Pieces
    axes: str


ScanSource = Path | Pieces | WithAxes


def files_and_axes(source: ScanSource) -> tuple[Path | Pieces, str | None]:
    return (source.files, source.axes) if isinstance(source, WithAxes) else (source, None)


def partner(name: str, ending: str) -> str | None:
    """The name of the image's `hdr` or `mat` file, as nibabel looks for it."""
    if not (match := _PART.fullmatch(name)):
        return None
    return match[1] + (ending.upper() if match[2].isupper() else ending) + (match[3] or "")


def lacks_axes(name: str, start: Start) -> bool:
    """Whatever is wrong with a file, its own job will say."""
    header, matrix = partner(name, "hdr"), partner(name, "mat")
    if not (header and matrix):
        return False
    block = start(header)
    is_whole = len(block) == HEADER_BYTES and block[:4] in _SIZE_FIELDS
    return is_whole and block[-4:] not in _NIFTI_MAGIC and not start(matrix)


def any_lacks_axes(names: Iterable[str], start: Start) -> bool:
    """Of the files of one image. It stops at the first name that settles the matter."""
    headers = []
    for name in names:
        if (lowered := name.lower()).endswith(_PREFERRED):
            return False
        if lowered.endswith(HEADERS):
            headers.append(name)
    return any(lacks_axes(name, start) for name in headers)


def start_in(folder: Path) -> Start:
    def start(name: str) -> bytes:
        opener = gzip.open if name.lower().endswith(".gz") else open
        try:
            with opener(folder / name, "rb") as stream:
                return stream.read(HEADER_BYTES)
        except (OSError, EOFError, zlib.error):
            return b""

    return start
