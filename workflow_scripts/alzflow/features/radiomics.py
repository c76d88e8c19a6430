"""PyRadiomics' first-order, shape and texture features of labelled regions. For Python 3.9."""

from collections.abc import Mapping, Sequence

import numpy as np
import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor

# The aligned brain has white matter at 160, so one width means the same in every scan.
BIN_WIDTH = 4
# Fewer are no sample of a texture, and some features are undefined on them.
MIN_VOXELS = 27
_PREFIX = "original_"


def radiomics_features(
    brain: np.ndarray, labels: np.ndarray, voxel_mm: Sequence[float], regions: Mapping[str, int]
) -> dict[str, float]:
    """A region that is too small or flat has no features."""
    extractor = RadiomicsFeatureExtractor(binWidth=BIN_WIDTH, additionalInfo=False)
    features = {}
    for region, label in regions.items():
        voxels = np.argwhere(labels == label)
        if len(voxels) < MIN_VOXELS or not np.ptp(voxels, axis=0).all():
            continue
        box = tuple(map(slice, voxels.min(axis=0), voxels.max(axis=0) + 1))
        # The margin gives the mask a background, without which PyRadiomics refuses it.
        image, mask = (_image(np.pad(a[box], 1), voxel_mm) for a in (brain, labels))
        for name, value in extractor.execute(image, mask, label).items():
            if np.isfinite(value):
                features[f"{region}_{name.removeprefix(_PREFIX)}"] = float(value)
    return features


def _image(voxels: np.ndarray, voxel_mm: Sequence[float]) -> sitk.Image:
    image = sitk.GetImageFromArray(voxels.T)
    image.SetSpacing(voxel_mm)
    return image
