"""The one way from a raw scan to the common grid, which baseline and follow-ups share."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.volume import Volume, transform_points

# The spline and the anti-aliasing filter reach no further than this, in voxels of the result.
MARGIN_VOXELS = 4


def corrected_values(scan: Volume, bias: Volume, brain: Volume) -> NDArray:
    """The scan without its bias, at the voxels of `brain`. All three are in the template's pose.

    A cubic spline, since linear interpolation blurs by an amount that depends on the head's pose.
    """
    points = brain.points()
    reached = transform_points(np.linalg.inv(scan.affine), points)
    margin = MARGIN_VOXELS * np.maximum(brain.spacing / scan.spacing, 1)
    starts = np.maximum(reached.min(axis=1) - margin, 0).astype(int)
    stops = np.ceil(reached.max(axis=1) + margin).astype(int) + 1
    near = scan.cropped(tuple(map(slice, starts, stops))).antialiased(brain)
    values = ndimage.map_coordinates(near.data, reached - starts[:, None], np.float32, order=3)
    return np.maximum(values, 0) / bias.sample(points, mode="nearest")
