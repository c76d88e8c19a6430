"""The responses of a plane to a bank of small Gabor filters."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def gabor_kernel(frequency: float, angle: float, window: int, sigma: float) -> np.ndarray:
    """A wave of `frequency` cycles a pixel, `angle` degrees from the first axis, in a Gaussian."""
    x, y = np.indices((window, window)) - (window - 1) / 2
    along = x * np.cos(np.radians(angle)) + y * np.sin(np.radians(angle))
    envelope = np.exp(-(x**2 + y**2) / (2 * sigma**2)) / (2 * np.pi * sigma**2)
    return envelope * np.exp(2j * np.pi * frequency * along)


def gabor_magnitudes(plane: np.ndarray, mask: np.ndarray, kernels: np.ndarray) -> np.ndarray:
    """Pixels by kernels, for the pixels whose whole window is inside `mask`."""
    window = kernels.shape[1:]
    inside = sliding_window_view(mask, window).all(axis=(2, 3))
    patches = sliding_window_view(plane, window)[inside].reshape(-1, kernels[0].size)
    return abs(patches @ kernels.reshape(len(kernels), -1).T)
