"""ECAT 7 and the HRRT's Interfile. Neither says reliably which way its axes run."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from nibabel.ecat import EcatImage

from alzflow.imaging.limits import MAX_VOXELS
from alzflow.imaging.reading import UnusableScanError
from alzflow.imaging.volume import Volume

ECAT, INTERFILE = ".v", ".i.hdr"
_ECAT_MAGIC = b"MATRIX7"
_HEADER_BYTES = 2**16


def ecat_frames(path: Path, count: int) -> Iterator[Volume]:
    """The last `count` frames in time."""
    with path.open("rb") as stream:
        if stream.read(len(_ECAT_MAGIC)) != _ECAT_MAGIC:
            raise UnusableScanError("The .v file is not in the ECAT 7 format.")
        image = EcatImage.from_file_map(
            EcatImage.make_file_map({"image": stream, "header": stream})
        )
        frames = image.get_subheaders()
        starts = [header["frame_start_time"] for header in frames.subheaders]
        for number in np.argsort(starts, kind="stable")[-count:]:
            affine = _affine(frames.get_shape(number), frames.get_zooms(number)[:3])
            yield Volume(image.get_frame(number).astype(np.float32), affine)


def interfile_frame(header: Path) -> Volume:
    # The header names its voxels' file too, but ADNI renames both.
    voxels = header.with_suffix("")
    if not (header.exists() and voxels.exists()):
        raise UnusableScanError("An Interfile frame lacks its .i or its .i.hdr file.")
    with header.open(encoding="latin-1") as stream:
        pairs = re.findall(r"^(.*?):=(.*)$", stream.read(_HEADER_BYTES).lower(), re.MULTILINE)
    keys = {re.sub(r"[!\s]", "", key): value.strip() for key, value in pairs}
    if "float" not in keys["numberformat"] or keys["numberofbytesperpixel"] != "4":
        raise UnusableScanError("Of Interfile, only the HRRT's 4-byte floats are read.")
    shape = tuple(int(keys[f"matrixsize[{axis}]"]) for axis in "123")
    affine = _affine(shape, [float(keys[f"scalingfactor(mm/pixel)[{axis}]"]) for axis in "123"])
    if voxels.stat().st_size != 4 * np.prod(shape):
        raise UnusableScanError("An Interfile frame is not of the size that its header gives.")
    order = ">" if keys.get("imagedatabyteorder") == "bigendian" else "<"
    data = np.fromfile(voxels, f"{order}f4").astype(np.float32, copy=False)
    return Volume(data.reshape(shape, order="F"), affine)


def _affine(shape: tuple[int, ...], spacing: list[float]) -> np.ndarray:
    if not (0 < np.prod(shape, dtype=float) <= MAX_VOXELS and all(0 < mm < 1e3 for mm in spacing)):
        raise UnusableScanError("The header's matrix or voxel size is not valid.")
    return np.diag([*spacing, 1.0])
