"""Measure one scan's medial temporal regions with PyRadiomics. For Python 3.9."""

from pathlib import Path

import nibabel as nib
import numpy as np

from alzflow.features.radiomics import radiomics_features
from alzflow.files import read_json, write_json


def run(brain: Path, labels: Path, description: Path, output: Path) -> None:
    drawn, features = read_json(description), {}
    if "regions" in drawn:
        images = map(nib.Nifti1Image.from_filename, (brain, labels))
        voxels, mask = (np.asarray(image.dataobj) for image in images)
        features = radiomics_features(voxels, mask, drawn["voxel_mm"], drawn["regions"])
    write_json(output, features)
