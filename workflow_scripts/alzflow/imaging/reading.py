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

from alzflow.cohort.pieces import DAMAGED_ZIP, NIFTI, Pieces, files_under
from alzflow.imaging.conversion import converted
from alzflow.imaging.slices import fault, read_slices
from alzflow.imaging.volume import Volume

MAX_VOXELS = 512**3
MAX_VOXEL_MM = 6.0
FIELD_OF_VIEW_MM = (80, 600)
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


def read_scan(source: Path | Pieces) -> Volume:
    """Read a NIfTI, MGZ or Analyze file or a DICOM folder that could hold a head."""
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(source, Pieces):
            scan = _read_pieces(source, Path(scratch))
        elif source.is_dir():
            scan = _read_dicom(files_under(source), Path(scratch))
        else:
            scan = read_image(source)
    check_size_of_head(scan)
    return scan


def read_image(path: Path) -> Volume:
    path.stat()  # nibabel would drop the system's error number
    with damage_excludes("The file is cut short, damaged or not an image"):
        image = nib.load(path)
        if not isinstance(image, SpatialImage):
            raise UnusableScanError("The file holds no volume.")
        check_header(image)
        check_files(image)
        data = image.get_fdata(dtype=np.float32).reshape(image.shape[:3])
    data = np.fmax(data, 0)
    data[data == np.inf] = 0
    if data.min() == data.max():
        raise UnusableScanError("The image is blank.")
    return Volume(data, image.affine)


@contextmanager
def damage_excludes(reason: str) -> Iterator[None]:
    try:
        yield
    except DAMAGED_FILE as error:
        # The system's own errors carry a number; those about a file's content have none.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise UnusableScanError(f"{reason} ({type(error).__name__}).") from error


def check_header(image: SpatialImage) -> None:
    shape = [int(size) for size in image.shape]
    size = " x ".join(map(str, shape))
    if len(shape) < 3 or np.prod(shape[3:]) != 1:
        raise UnusableScanError(f"The image is {size} voxels, not one 3-D volume.")
    if np.prod(shape, dtype=float) > MAX_VOXELS:
        raise UnusableScanError(f"The image is {size} voxels; the limit is 512 x 512 x 512.")
    header = image.header
    if isinstance(header, nib.Nifti1Header) and not header["sform_code"] + header["qform_code"]:
        raise UnusableScanError(
            "The header gives no orientation (qform and sform codes are 0), so left cannot be "
            "told from right. Convert the scan again."
        )
    if not np.isfinite(image.affine).all() or abs(np.linalg.det(image.affine)) < 1e-9:
        raise UnusableScanError("The header's orientation matrix is not valid.")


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


def _read_pieces(pieces: Pieces, scratch: Path) -> Volume:
    files = gather(pieces, scratch)
    volumes = [file for file in files if file.name.lower().endswith(NIFTI)]
    if not volumes or any(file.suffix.lower() == ".dcm" for file in files):
        return _read_dicom([file for file in files if file not in volumes], scratch)
    # An image may have been compressed, and its first form kept.
    if (count := len({file.name.removesuffix(".gz") for file in volumes})) > 1:
        raise UnusableScanError(f"The image comes as {count} NIfTI files, not one.")
    return read_image(volumes[0])


def _read_dicom(files: list[Path], scratch: Path) -> Volume:
    slices = read_slices(files)
    if reason := fault(slices):
        raise UnusableScanError(reason)
    volumes = converted(files, scratch)
    if volumes is None:
        raise UnusableScanError("The folder holds no complete, readable DICOM series.")
    if len(volumes) != 1:
        raise UnusableScanError(
            f"The DICOM folder converts to {len(volumes)} volumes, not one: it mixes series, "
            "or slices are missing."
        )
    scan = read_image(volumes[0])
    if len(slices) > 1 and len(slices) not in scan.shape:
        raise UnusableScanError(CUT_SLICE)
    return scan
