"""Measure one scan's medial temporal regions with PyRadiomics. For Python 3.9."""

from pathlib import Path

import nibabel as nib
import numpy as np

from alzflow.features.radiomics import radiomics_features
from alzflow.files import read_json, write_json


def run(brain: Path, labels: Path, description: Path, output: Path) -> None:
    drawn, features = read_json(description), {}
    if "regions" in drawn:
        voxels, mask = (np.asarray(nib.Nifti1Image.load(path).dataobj) for path in (brain, labels))
        features = radiomics_features(voxels, mask, drawn["voxel_mm"], drawn["regions"])
    write_json(output, features)
