"""The texture block's co-occurrence statistics, counted by PyRadiomics. For Python 3.9."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from radiomics import cMatrices
from radiomics.glcm import RadiomicsGLCM

from alzflow.features.cooccurrence import STEPS
from alzflow.features.texture import _INTENSITIES, _planes

# Ours, and PyRadiomics' names for them.
STATISTICS = {
    "angular_second_moment": "JointEnergy",
    "contrast": "Contrast",
    "correlation": "Correlation",
    "sum_of_squares": "SumSquares",
    "inverse_difference_moment": "Idm",
    "sum_average": "SumAverage",
    "sum_variance": "ClusterTendency",
    "sum_entropy": "SumEntropy",
    "entropy": "JointEntropy",
    "difference_variance": "DifferenceVariance",
    "difference_entropy": "DifferenceEntropy",
}


def cooccurrence_features(image: Path, settings: Mapping[str, Any]) -> dict[str, float]:
    """The `glcm_*` columns of `texture_features`, from the same planes and grey levels."""
    by_plane = defaultdict(list)
    for plane in _planes(image, settings["planes"]):
        for name, value in _of_plane(plane, settings["grey_levels"], settings["distances"]):
            by_plane[name].append(value)
    return {name: float(np.mean(values)) for name, values in by_plane.items()}


def _of_plane(
    plane: np.ndarray, grey_levels: int, distances: Sequence[int]
) -> Iterator[tuple[str, float]]:
    mask = plane > 0
    if not mask.any():
        return
    levels = plane * grey_levels // _INTENSITIES
    images = (sitk.GetImageFromArray(a.astype(np.int16)) for a in (levels, mask))
    glcm = _OneDirection(*images, binWidth=1)
    glcm.logger.setLevel(logging.ERROR)  # else it warns each time that the sum average is redundant
    for distance in distances:
        counts = glcm.count(distance)
        for angle, step in STEPS.items():
            pairs = counts.get((distance * step[0], distance * step[1]))
            if pairs is not None and pairs.any():
                values = glcm.statistics(pairs)
                # PyRadiomics numbers the levels from 1 at the plane's darkest, and we from black.
                values["SumAverage"] += 2 * (levels[mask].min() - 1)
                for ours, theirs in STATISTICS.items():
                    yield f"glcm_{ours}_d{distance}_a{angle}", float(values[theirs])


class _OneDirection(RadiomicsGLCM):
    """PyRadiomics reports the mean over all directions, and the paper keeps four apart."""

    def count(self, distance: int) -> dict[tuple[int, ...], np.ndarray]:
        """The symmetric counts at each offset, over the grey levels that occur."""
        counts, offsets = cMatrices.calculate_glcm(
            self.imageArray, self.maskArray, np.array([distance]), self.coefficients["Ng"], False, 0
        )
        present = self.coefficients["grayLevels"] - 1
        matrices = np.moveaxis(counts[0][np.ix_(present, present)], -1, 0)
        return {
            tuple(sign * offset): matrices[number] + matrices[number].T
            for number, offset in enumerate(offsets)
            for sign in (1, -1)
        }

    def statistics(self, pairs: np.ndarray) -> dict[str, float]:
        self.P_glcm = (pairs / pairs.sum())[None, :, :, None]
        self._calculateCoefficients()
        return {name: getattr(self, f"get{name}FeatureValue")()[0] for name in STATISTICS.values()}
