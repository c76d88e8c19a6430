"""Changes of known size to a scan, made with SciPy alone."""

import numpy as np
from scipy import fft, ndimage
from scipy.spatial.transform import Rotation


def outflow(region):
    """A displacement, in voxels, whose divergence is the region: Poisson's solution's gradient."""
    source = ndimage.gaussian_filter(ndimage.binary_dilation(region).astype(np.float32), 0.7)
    waves = np.meshgrid(
        *(2 * np.pi * fft.fftfreq(n) for n in region.shape), indexing="ij", sparse=True
    )
    squared = sum(wave**2 for wave in waves).astype(np.float32)
    squared[0, 0, 0] = np.inf
    potential = fft.ifftn(-fft.fftn(source) / squared).real
    return np.array(np.gradient(potential), np.float32)


def shrink(data, region, fraction):
    """Shrink `region` by about `fraction`; its surroundings follow but keep their volume.

    Returns the new voxels and the share of its volume that the region really lost.
    """
    push = outflow(region)
    grid = np.indices(data.shape, np.float32)

    def loss(strength):
        return (
            1
            - ndimage.map_coordinates(region, grid + strength * push, np.float32, 1).sum()
            / region.sum()
        )

    strength = fraction
    for _ in range(2):
        strength *= fraction / loss(strength)
    moved = ndimage.map_coordinates(data, grid + strength * push, np.float32, 3)
    return np.maximum(moved, 0), float(loss(strength))


def tilt(data, spacing, axis, degrees, order=3):
    """Turn the head about `axis` of the array, inside a field of view grown to hold it."""
    padded = np.pad(data, [(int(20 / size),) * 2 for size in spacing])
    turn = Rotation.from_euler(axis, degrees, degrees=True).as_matrix()
    matrix = np.diag(1 / np.asarray(spacing)) @ turn @ np.diag(spacing)
    centre = (np.array(padded.shape) - 1) / 2
    return np.maximum(
        ndimage.affine_transform(padded, matrix, centre - matrix @ centre, order=order), 0
    )
