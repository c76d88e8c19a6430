"""One frame for a head, however it was stored.

The voxels are put in RAS order and the header's tilt and offset are dropped, so that flipping,
permuting or moving the stored image cannot change a result.
"""

import numpy as np
from nibabel import orientations
from numpy.typing import NDArray

from alzflow.imaging.volume import Volume


def turn_upright(stored: Volume) -> Volume:
    data = orientations.apply_orientation(stored.data, orientations.io_orientation(stored.affine))
    return Volume(np.ascontiguousarray(data), _upright_affine(stored))


def as_stored(upright: NDArray, stored: Volume) -> Volume:
    """Upright voxels, back on the grid of `stored`."""
    back = orientations.ornt_transform(
        orientations.axcodes2ornt("RAS"), orientations.io_orientation(stored.affine)
    )
    return stored.like(orientations.apply_orientation(upright, back))


def world_to_upright(stored: Volume) -> NDArray:
    """The matrix from the header's millimetres to the upright frame's."""
    axes = orientations.io_orientation(stored.affine)
    upright_to_world = stored.affine @ orientations.inv_ornt_aff(axes, stored.shape)
    return _upright_affine(stored) @ np.linalg.inv(upright_to_world)


def _upright_affine(stored: Volume) -> NDArray:
    spacing = stored.spacing[np.argsort(orientations.io_orientation(stored.affine)[:, 0])]
    spacing *= np.cbrt(stored.voxel_ml * 1000 / spacing.prod())  # a sheared voxel is smaller
    # Headers hold single precision, whose last digits depend on the tilt.
    return np.diag([*spacing.round(4), 1])
