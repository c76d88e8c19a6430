"""A brain that others are registered to."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from alzflow.imaging.volume import Volume

MARGIN_MM = 15
FAR_MM = 25


@dataclass(frozen=True)
class Reference:
    """A brain-only T1, and `closeness`: FAR_MM less the distance to the brain, or zero."""

    t1: Volume
    closeness: Volume

    @classmethod
    def from_brain(cls, brain: Volume) -> "Reference":
        margin = np.ceil(MARGIN_MM / brain.spacing).astype(int)
        shift = np.eye(4)
        shift[:3, 3] = -margin
        tight = brain.cropped(brain.box())
        t1 = Volume(np.pad(tight.data, np.c_[margin, margin]), tight.affine @ shift)
        distance = ndimage.distance_transform_edt(t1.data <= 0, sampling=t1.spacing)
        return cls(t1, t1.like(np.rint(np.maximum(FAR_MM - distance, 0)).astype(np.uint8)))

    def within(self, distance_mm: float, grid: Volume) -> Volume:
        """The voxels of `grid` that lie in the brain or close to it."""
        return grid.like(self.closeness.resampled(grid).data >= FAR_MM - distance_mm)
