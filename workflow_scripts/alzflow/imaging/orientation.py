"""Which way a stored image's axes run."""

import nibabel as nib
import numpy as np
from nibabel.orientations import axcodes2ornt
from nibabel.spatialimages import HeaderDataError
from numpy.typing import NDArray

# A registration to a template turns a head by far less than this.
_HALF_TURN_DEGREES = 120
_REMEDY = (
    "Convert the scan again or, if you know which of the two is right, set the other's code to 0."
)


def forms_fault(header: nib.Nifti1Header) -> str | None:
    """Programs differ in which form they trust, so neither may overrule the other's left."""
    if not header["sform_code"] and not header["qform_code"]:
        return (
            "The header gives no orientation (qform and sform codes are 0), so left cannot be "
            "told from right. Convert the scan again."
        )
    if not (header["sform_code"] and header["qform_code"]):
        return None
    try:
        qform = header.get_qform()[:3, :3]
    except (ValueError, HeaderDataError):  # a qform that is no rotation says nothing of left
        return None
    if not np.isfinite(qform).all():
        return None
    to_qform = qform @ np.linalg.inv(header.get_sform()[:3, :3])
    right = to_qform[:, 0]
    if np.linalg.det(to_qform) < 0:
        how = "one is the mirror image of the other"
    elif right[0] < np.cos(np.radians(_HALF_TURN_DEGREES)) * np.linalg.norm(right):
        how = "they differ by a half turn"
    else:
        return None
    return f"The header's qform and sform disagree on left and right: {how}. {_REMEDY}"


def with_axes(affine: NDArray, axes: str) -> NDArray:
    """nibabel's matrix for an Analyze file, turned so that the stored axes run as `axes` say."""
    turn = np.diag([0.0, 0, 0, 1])
    for stored, (world, sign) in enumerate(axcodes2ornt(axes)):
        turn[int(world), stored] = sign * np.sign(affine[stored, stored])
    return turn @ affine
