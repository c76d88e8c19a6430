"""The one way from a raw scan to the common grid, which baseline and follow-ups share."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.volume import Volume

# The spline and the anti-aliasing filter reach no further than this, in voxels of the result.
MARGIN_VOXELS = 4


def corrected_values(scan: Volume, bias: Volume, brain: Volume) -> NDArray:
    """The scan without its bias, at the voxels of `brain`. All three are in the template's pose.

    A cubic spline, since linear interpolation blurs by an amount that depends on the head's pose.
    """
    points = brain.points()
    margin = MARGIN_VOXELS * np.maximum(brain.spacing / scan.spacing, 1)
    near = scan.around(points, margin).antialiased(brain)
    values = ndimage.map_coordinates(near.data, near.indices(points), np.float32, order=3)
    return np.maximum(values, 0) / bias.sample(points, mode="nearest")
