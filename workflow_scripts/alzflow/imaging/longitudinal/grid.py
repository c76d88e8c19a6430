"""The voxels and the intensity landmarks that all of a study's volumes share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alzflow.files import read_json, write_json
from alzflow.imaging.longitudinal.outputs import GridFiles
from alzflow.imaging.longitudinal.scale import standard_landmarks
from alzflow.imaging.longitudinal.stored import read_mask
from alzflow.imaging.outputs import SPACE
from alzflow.imaging.reference import Reference
from alzflow.imaging.volume import Volume


@dataclass(frozen=True)
class Grid:
    """Both come from the template alone, so no scan has a say in another's volume."""

    mask: Volume
    landmarks: NDArray

    @classmethod
    def from_template(cls, reference: Reference, voxel_mm: float) -> "Grid":
        mask = reference.within(0.5, reference.t1.grid(voxel_mm))
        mask = mask.cropped(mask.box())
        return cls(mask, standard_landmarks(reference.t1.reduced(mask).data[mask.data]))

    @classmethod
    def load(cls, files: GridFiles) -> "Grid":
        return cls(read_mask(files.mask), np.array(read_json(files.description)["landmarks"]))

    def save(self, files: GridFiles) -> None:
        self.mask.like(self.mask.data.astype(np.uint8)).save(files.mask)
        description = {
            "format": 1,
            "space": SPACE,
            "voxel_mm": float(self.mask.spacing[0]),
            "voxels": int(self.mask.data.sum()),
            "landmarks": self.landmarks.tolist(),
        }
        write_json(files.description, description)
