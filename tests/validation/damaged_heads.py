"""Faults of real scans, made with NumPy and SciPy in a head that the chain has measured."""

import numpy as np
from scipy import fft, ndimage


def _millimetres(head):
    return [
        axis * side
        for axis, side in zip(np.indices(head.data.shape, sparse=True), head.spacing, strict=True)
    ]


def _hippocampus(head):
    """The middle of the left one, in voxels."""
    voxels = np.argwhere(head.hippocampi)
    return voxels[voxels[:, 0] < voxels[:, 0].mean()].mean(axis=0)


def _whole_head(head):
    return ndimage.binary_fill_holes(head.smoothed(head.data > 0.2 * head.white_level, 4) > 0.3)


def z_scored(head, random):
    inside = _whole_head(head)
    return (head.data - head.data[inside].mean()) / head.data[inside].std() * inside


def z_scored_with_its_air(head, random):
    return (head.data - head.data.mean()) / head.data.std()


def mp2rage_noise(head, random):
    """Where there is no signal, the ratio of two inversions takes any value of its range."""
    top = 1.25 * head.white_level
    silent = (head.data < 0.15 * head.white_level) & ~ndimage.binary_erosion(head.brain)
    return np.where(silent, random.uniform(0, top, silent.shape), np.minimum(head.data, top))


def lost_slices(head, random, value=0):
    data, middle = head.data.copy(), int(_hippocampus(head)[2])
    data[:, :, middle - 1 : middle + 2] = value
    return data


def nan_slices(head, random):
    return lost_slices(head, random, np.nan)


def void(head, random):
    """As metal leaves it: a soft edge, and noise inside."""
    centre = _hippocampus(head) * head.spacing
    radius = np.sqrt(
        sum((axis - at) ** 2 for axis, at in zip(_millimetres(head), centre, strict=True))
    )
    left = np.clip((radius - 16) / 4, 0, 1)
    return head.data * left + (1 - left) * 0.02 * head.white_level * random.rayleigh(1, left.shape)


def thick_slices(head, random):
    """5 mm slices, resampled to the first grid so that the header does not tell."""
    frequencies = fft.fftfreq(head.data.shape[2], head.spacing[2])
    profile = np.sinc(5 * frequencies) * (np.abs(frequencies) <= 1 / 10)
    return np.abs(fft.ifft(fft.fft(head.data) * profile))


def ghosting(head, random, strength=0.2):
    return head.data + strength * np.roll(head.data, head.data.shape[1] // 2, axis=1)


def motion(head, random):
    """The head jumps by some millimetres between blocks of phase-encoding lines."""
    spectrum = fft.fftn(head.data)
    waves = np.meshgrid(
        *map(fft.fftfreq, head.data.shape, head.spacing), indexing="ij", sparse=True
    )
    lines = head.data.shape[1]
    shifts = np.repeat(random.normal(0, 2, (3, lines)), 4, axis=1)[:, None, :lines, None]
    phase = sum(wave * shift for wave, shift in zip(waves, shifts, strict=True))
    return np.abs(fft.ifftn(spectrum * np.exp(2j * np.pi * phase)))


def noise(head, random):
    """To a contrast-to-noise ratio of about 4."""
    contrast = head.white_level - np.median(head.data[head.grey > 0.9])
    real, imaginary = contrast / 4.3 * random.standard_normal((2, *head.data.shape))
    return np.hypot(head.data + real, imaginary)


def first_lost_slice(head):
    return np.flatnonzero((head.grey > 0.5).any(axis=(0, 1)))[-1] + 1 - round(12 / head.spacing[2])


def top_cut_off(head, random):
    return head.data[:, :, : first_lost_slice(head)]


def top_blanked(head, random):
    return head.data * (np.arange(head.data.shape[2]) < first_lost_slice(head))
