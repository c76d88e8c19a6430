"""Reading a scan as it was stored."""

import errno
import subprocess
import tempfile
import zlib
from pathlib import Path

import nibabel as nib
import numpy as np
from nibabel.filebasedimages import ImageFileError
from nibabel.freesurfer.mghformat import MGHError
from nibabel.spatialimages import HeaderDataError, SpatialImage
from nibabel.wrapstruct import WrapStructError

from alzflow.imaging.volume import Volume

MAX_VOXELS = 512**3
MAX_VOXEL_MM = 6.0
FIELD_OF_VIEW_MM = (80, 600)
DAMAGED_FILE = (
    EOFError,
    HeaderDataError,
    ImageFileError,
    KeyError,
    MGHError,
    OSError,
    TypeError,
    ValueError,
    WrapStructError,
    zlib.error,
)
# dcm2niix's exit codes for faults of the series: no DICOM, corrupt, partly good, incomplete.
BAD_SERIES = (2, 4, 8, 10)
NO_BRAIN = "No brain was found in the image. It may show something else, or not be upright."


class UnusableScanError(Exception):
    """A fault of the scan itself, which excludes it. Faults of the machine are never this."""


def read_scan(path: Path) -> Volume:
    """Read a NIfTI, MGZ or Analyze file or a DICOM folder that could hold a head."""
    if path.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            scan = read_image(_convert_dicom(path, Path(folder)))
    else:
        scan = read_image(path)
    _check_size_of_head(scan)
    return scan


def read_image(path: Path) -> Volume:
    path.stat()  # nibabel would drop the system's error number
    try:
        image = nib.load(path)
        if not isinstance(image, SpatialImage):
            raise UnusableScanError("The file holds no volume.")
        _check_header(image)
        data = image.get_fdata(dtype=np.float32).reshape(image.shape[:3])
    except DAMAGED_FILE as error:
        # The system's own errors carry a number; those about a file's content have none.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise UnusableScanError(
            f"The file is cut short, damaged or not an image ({type(error).__name__})."
        ) from error
    data = np.maximum(np.nan_to_num(data, nan=0, posinf=0), 0)
    if data.min() == data.max():
        raise UnusableScanError("The image is blank.")
    return Volume(data, image.affine)


def _check_header(image: SpatialImage) -> None:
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


def _check_size_of_head(scan: Volume) -> None:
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


def _convert_dicom(series: Path, folder: Path) -> Path:
    from dcm2niix import bin as program

    # No defaults file, no sidecar and a numbered name: nothing of the header is written.
    options = ["-g", "i", "-b", "n", "-z", "n", "-f", "%s", "-o", str(folder)]
    done = subprocess.run([program, *options, str(series.resolve())], check=False)
    if done.returncode in BAD_SERIES:
        raise UnusableScanError("The folder holds no complete, readable DICOM series.")
    done.check_returncode()
    volumes = sorted(folder.glob("*.nii"))
    if len(volumes) != 1:
        raise UnusableScanError(
            f"The DICOM folder converts to {len(volumes)} volumes, not one: it mixes series, "
            "or slices are missing."
        )
    return volumes[0]
