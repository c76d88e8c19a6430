"""Reading a scan as it was stored."""

import errno
import gzip
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.freesurfer.mghformat import MGHError
from nibabel.spatialimages import HeaderDataError, SpatialImage
from nibabel.wrapstruct import WrapStructError
from numpy.typing import NDArray

from alzflow.cohort import analyze
from alzflow.cohort.analyze import ScanSource, files_and_axes
from alzflow.cohort.pieces import DAMAGED_ZIP, NIFTI, Pieces, files_under
from alzflow.imaging.background import with_empty_background
from alzflow.imaging.conversion import converted
from alzflow.imaging.limits import FIELD_OF_VIEW_MM, MAX_VOXEL_MM, MAX_VOXELS
from alzflow.imaging.orientation import forms_fault, with_axes
from alzflow.imaging.slices import fault, fault_alone, is_dicom, read_slices
from alzflow.imaging.volume import Volume

DAMAGED_FILE = (
    EOFError,
    HeaderDataError,
    ImageFileError,
    LookupError,
    MGHError,
    OSError,
    TypeError,
    ValueError,
    WrapStructError,
    zlib.error,
)
CUT_SLICE = "A slice is missing, as one of the DICOM files is cut short."
NO_BRAIN = "No brain was found in the image. It may show something else, or not be upright."


class UnusableScanError(Exception):
    """A fault of the scan itself, which excludes it. Faults of the machine are never this."""


def read_scan(source: ScanSource) -> Volume:
    """Read a NIfTI, MGZ, Analyze or enhanced DICOM file, or a DICOM folder, of a head's size."""
    files, axes = files_and_axes(source)
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(files, Pieces):
            scan = _read_pieces(files, axes, Path(scratch))
        elif files.is_dir():
            scan = _read_dicom(files_under(files), Path(scratch))
        elif is_dicom(files):
            scan = _read_dicom(whole_series(files), Path(scratch))
        else:
            scan = read_image(files, axes)
    check_size_of_head(scan)
    return _unless_blank(scan.like(with_empty_background(scan.data)))


def read_image(path: Path, axes: str | None = None) -> Volume:
    path.stat()  # nibabel would drop the system's error number
    with damage_excludes("The file is cut short, damaged or not an image"):
        image = load_image(path)
        check_shape(image.shape)
        affine = checked_affine(image, path, axes)
        check_files(image)
        data = image.get_fdata(dtype=np.float32).reshape(image.shape[:3])
    return _unless_blank(Volume(np.nan_to_num(data, copy=False, nan=0, posinf=0, neginf=0), affine))


def _unless_blank(image: Volume) -> Volume:
    if image.data.min() == image.data.max():
        raise UnusableScanError("The image is blank.")
    return image


@contextmanager
def damage_excludes(reason: str) -> Iterator[None]:
    try:
        yield
    except DAMAGED_FILE as error:
        # The system's own errors carry a number; those about a file's content have none.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise UnusableScanError(f"{reason} ({type(error).__name__}).") from error


def load_image(path: Path, **options: bool) -> SpatialImage:
    unreadable: tuple[type[Exception], ...] = ()
    matrix = analyze.partner(path.name, "mat")
    if matrix and path.with_name(matrix).is_file():
        from scipy.io.matlab import MatReadError

        unreadable = (MatReadError, IndexError, NotImplementedError, ValueError)
    try:
        image = nib.load(path, **options)
    except unreadable as error:
        raise UnusableScanError(
            f"{matrix}, beside the image, is not a readable SPM orientation file. Replace it, or "
            "move it away."
        ) from error
    if not isinstance(image, SpatialImage):
        raise UnusableScanError("The file holds no volume.")
    return image


def check_shape(sides: tuple[int, ...]) -> None:
    shape = [int(size) for size in sides]
    size = " x ".join(map(str, shape))
    if len(shape) < 3 or np.prod(shape[3:]) != 1:
        raise UnusableScanError(f"The image is {size} voxels, not one 3-D volume.")
    if np.prod(shape, dtype=float) > MAX_VOXELS:
        raise UnusableScanError(f"The image is {size} voxels; the limit is 512 x 512 x 512.")


def checked_affine(image: SpatialImage, path: Path, axes: str | None) -> NDArray:
    """`axes` count only for a file that has no orientation of its own."""
    affine = image.affine
    if not np.isfinite(affine).all() or abs(np.linalg.det(affine)) < 1e-9:
        raise UnusableScanError("The header's orientation matrix is not valid.")
    if isinstance(image.header, nib.Nifti1Header) and (reason := forms_fault(image.header)):
        raise UnusableScanError(reason)
    if not analyze.lacks_axes(path.name, analyze.start_in(path.parent)):
        return affine
    if not axes:
        raise UnusableScanError(
            "The file is in the Analyze format, which does not say which way its axes run. "
            "Convert it to NIfTI with its true orientation."
        )
    return with_axes(affine, axes)


def check_files(image: SpatialImage) -> None:
    voxels = Path(str(image.file_map["image"].filename))
    if not voxels.exists():
        raise UnusableScanError("The header has no .img file beside it.")
    if voxels.suffix.lower() in (".gz", ".mgz"):
        # nibabel stops at the last voxel, just short of the checksum that shows a changed bit.
        with gzip.open(voxels) as stream:
            while stream.read(2**24):
                pass


def check_size_of_head(scan: Volume) -> None:
    spacing = scan.spacing
    if spacing.max() > MAX_VOXEL_MM:
        raise UnusableScanError(
            f"The voxels are {spacing.max():.3g} mm long; the limit is {MAX_VOXEL_MM:g} mm."
        )
    extent = spacing * scan.shape
    low, high = FIELD_OF_VIEW_MM
    if extent.min() < low or extent.max() > high:
        raise UnusableScanError(
            f"The field of view is {' x '.join(f'{side:.3g}' for side in extent)} mm; "
            f"a head needs {low} to {high} mm on every side."
        )


def gather(pieces: Pieces, scratch: Path) -> list[Path]:
    gathered = scratch / "gathered"
    gathered.mkdir()
    try:
        return pieces.gather(gathered)
    except DAMAGED_ZIP as error:
        raise UnusableScanError(
            f"The scan's zip file is damaged ({type(error).__name__}). Download it again."
        ) from error


def whole_series(file: Path) -> list[Path]:
    """A DICOM file that is named alone. Its neighbours are not the scan's, so none is read."""
    if reason := fault_alone(file):
        raise UnusableScanError(reason)
    return [file]


def _read_pieces(pieces: Pieces, axes: str | None, scratch: Path) -> Volume:
    files = gather(pieces, scratch)
    volumes = [file for file in files if file.name.lower().endswith(NIFTI)]
    volumes = volumes or [file for file in files if file.name.lower().endswith(analyze.HEADERS)]
    if not volumes or any(file.suffix.lower() == ".dcm" for file in files):
        return _read_dicom([file for file in files if file not in volumes], scratch)
    # An image may have been compressed, and its first form kept.
    if (count := len({file.name.removesuffix(".gz") for file in volumes})) > 1:
        raise UnusableScanError(f"The image comes as {count} NIfTI or Analyze files, not one.")
    return read_image(volumes[0], axes)


def _read_dicom(files: list[Path], scratch: Path) -> Volume:
    slices = read_slices(files)
    if reason := fault(slices):
        raise UnusableScanError(reason)
    volumes = converted(files, scratch)
    if volumes is None:
        raise UnusableScanError(
            "The scan holds no complete, readable DICOM series. A file may be cut short or "
            "damaged, so copy the scan again."
        )
    if len(volumes) != 1:
        raise UnusableScanError(
            f"The DICOM series converts to {len(volumes)} volumes, not one: it mixes series, "
            "or slices are missing."
        )
    scan = read_image(volumes[0])
    if len(slices) > 1 and len(slices) not in scan.shape:
        raise UnusableScanError(CUT_SLICE)
    return scan
