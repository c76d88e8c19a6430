"""The texture block: co-occurrence and Gabor features, averaged over fixed planes of a brain."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np

from alzflow.errors import InputError
from alzflow.features.cooccurrence import STEPS, cooccurrence, haralick
from alzflow.features.gabor import gabor_kernel, gabor_magnitudes

_AXES = {"coronal": 1, "axial": 2}
_INTENSITIES = 256
_GABOR_ANGLES = (0, 45, 90, 135)


def texture_features(image: Path, settings: Mapping[str, Any]) -> dict[str, float]:
    """Describe an aligned brain: RAS, 8-bit, of normalised intensity, and zero outside the brain.

    A plane that misses the brain does not count. If all do, there are no features.
    """
    by_plane = defaultdict(list)
    for plane in _planes(image, settings["planes"]):
        for name, value in (
            *_cooccurrence_features(plane, settings["grey_levels"], settings["distances"]),
            *_gabor_features(plane, **settings["gabor"]),
        ):
            by_plane[name].append(value)
    return {name: float(np.mean(values)) for name, values in by_plane.items()}


def _planes(path: Path, positions: Mapping[str, Sequence[float]]) -> Iterator[np.ndarray]:
    """Each plane's first axis runs to the right, and its second forwards or upwards."""
    image = nib.Nifti1Image.from_filename(path)
    volume = np.asarray(image.dataobj)
    for name, axis in _AXES.items():
        for position in positions.get(name, ()):
            index = round((position - image.affine[axis, 3]) / image.affine[axis, axis])
            if not 0 <= index < volume.shape[axis]:
                raise InputError(
                    f"The {name} plane at {position} mm is outside the template. "
                    "Correct `texture.planes` in the settings."
                )
            yield volume[(slice(None),) * axis + (index,)].astype(np.intp)


def _cooccurrence_features(
    plane: np.ndarray, grey_levels: int, distances: Sequence[int]
) -> Iterator[tuple[str, float]]:
    # The bins are the same for everyone, so one bright vessel cannot shift a scan's levels.
    levels, mask = plane * grey_levels // _INTENSITIES, plane > 0
    for distance, angle in product(distances, STEPS):
        counts = cooccurrence(levels, mask, grey_levels, distance, angle)
        if counts.any():
            for statistic, value in haralick(counts).items():
                yield f"glcm_{statistic}_d{distance}_a{angle}", value


def _gabor_features(
    plane: np.ndarray, window: int, sigma: float, frequencies: Sequence[float]
) -> Iterator[tuple[str, float]]:
    bank = list(product(frequencies, _GABOR_ANGLES))
    kernels = np.array([gabor_kernel(*wave, window, sigma) for wave in bank])
    magnitudes = gabor_magnitudes(plane, plane > 0, kernels)
    if not magnitudes.size:
        return
    for (frequency, angle), magnitude in zip(bank, magnitudes.T, strict=True):
        for statistic, value in (("mean", magnitude.mean()), ("variance", magnitude.var())):
            # The opposite direction's filter is the conjugate, and has the same magnitude.
            for direction in (angle, angle + 180):
                yield f"gabor_{statistic}_f{frequency:g}_a{direction}", value
