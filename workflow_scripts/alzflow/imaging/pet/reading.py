"""Reading a PET scan's frames, in any of the forms that ADNI hands out."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alzflow.cohort.analyze import HEADERS, ScanSource, files_and_axes
from alzflow.cohort.pieces import NIFTI, Pieces, files_under
from alzflow.imaging import reading
from alzflow.imaging.limits import FIELD_OF_VIEW_MM
from alzflow.imaging.pet.dicom import convert
from alzflow.imaging.pet.grids import around_brain
from alzflow.imaging.pet.scanner_formats import ECAT, INTERFILE, ecat_frames, interfile_frame
from alzflow.imaging.reading import UnusableScanError
from alzflow.imaging.slices import is_dicom
from alzflow.imaging.volume import Volume

# ADNI's scans end with six frames of five minutes. Earlier frames show blood flow.
LATE_FRAMES = 6


@dataclass(frozen=True)
class Frames:
    """Negative values are kept: cutting off the noise of each frame would raise their mean."""

    volumes: list[Volume]
    # Whether the format says which way each axis runs.
    oriented: bool


def read_frames(source: ScanSource) -> Frames:
    files, axes = files_and_axes(source)
    with tempfile.TemporaryDirectory() as scratch:
        images = _images(files, Path(scratch))
        if len(images) > LATE_FRAMES:
            raise UnusableScanError(
                f"The scan comes as {len(images)} files, and nothing says which {LATE_FRAMES} "
                "frames are the last. Use a DICOM, 4-D or averaged form of it."
            )
        with reading.damage_excludes("A file is cut short, damaged or not a PET image"):
            frames = [_checked(frame) for image in images for frame in _late_frames(image, axes)]
    if len(frames) > LATE_FRAMES:
        raise UnusableScanError("The scan comes as several files of several frames each.")
    return Frames(frames, not any(_is(image, ECAT, INTERFILE) for image in images))


def _is(file: Path, *endings: str) -> bool:
    return file.name.lower().endswith(endings)


def _images(source: Path | Pieces, scratch: Path) -> list[Path]:
    """The files to open, each of one frame or more."""
    if isinstance(source, Pieces):
        files = reading.gather(source, scratch)
    elif source.is_dir():
        files = files_under(source)
    elif is_dicom(source):
        return convert(reading.whole_series(source), scratch)
    else:
        return [Path(f"{source}.hdr") if _is(source, ".i") else source]

    if not any(_is(file, ".dcm") for file in files):
        for endings in (NIFTI, (ECAT,), (INTERFILE, ".i"), HEADERS):
            if found := [file for file in files if _is(file, *endings)]:
                return _once_each(found)
    return convert([file for file in files if not _is(file, *NIFTI)], scratch)


def _once_each(files: list[Path]) -> list[Path]:
    """A file and its compressed copy are one frame, as are Interfile's voxels and header."""
    named = [Path(f"{file}.hdr") if _is(file, ".i") else file for file in files]
    return list({str(file).removesuffix(".gz"): file for file in named}.values())


def _late_frames(path: Path, axes: str | None) -> Iterator[Volume]:
    if _is(path, ECAT):
        yield from ecat_frames(path, LATE_FRAMES)
        return
    if _is(path, INTERFILE):
        yield interfile_frame(path)
        return
    image = reading.load_image(path, keep_file_open=True)
    if image.ndim < 3 or np.prod(image.shape[4:]) != 1:
        raise UnusableScanError("The file holds neither a volume nor a series of volumes.")
    reading.check_shape(image.shape[:3])
    affine = reading.checked_affine(image, path, axes)
    reading.check_files(image)
    for index in list(np.ndindex(image.shape[3:]))[-LATE_FRAMES:]:
        yield Volume(np.array(image.dataobj[..., *index], np.float32), affine)


def _checked(frame: Volume) -> Volume:
    frame = frame.like(np.nan_to_num(frame.data, copy=False, nan=0, posinf=0, neginf=0))
    if frame.data.max() <= max(frame.data.min(), 0):
        raise UnusableScanError("The image, or one of its frames, is blank.")
    # Units differ by powers of ten, and single precision must hold sums of squares.
    if not 1e-12 < np.abs(frame.data).max() < 1e12:
        raise UnusableScanError("The voxels' values are no activities: the file is damaged.")
    head = around_brain(frame)
    # The limits on a head's size are for the whole field, unless that is a body scanner's.
    is_wide = max(frame.spacing * frame.shape) > FIELD_OF_VIEW_MM[1]
    reading.check_size_of_head(head if is_wide else frame)
    if head.data.max() <= 0 or min(head.spacing * head.shape) < FIELD_OF_VIEW_MM[0]:
        raise UnusableScanError(reading.NO_BRAIN)
    return head
