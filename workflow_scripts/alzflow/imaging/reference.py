"""A brain that others are registered to."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from alzflow.imaging.volume import Volume

MARGIN_MM = 15
FAR_MM = 25
# A registration sees this far beyond the brain: the dark skull, but not the bright scalp.
RIM_MM = 3.0


@dataclass(frozen=True)
class Reference:
    """A brain-only T1, and `closeness`: FAR_MM less the distance to the brain, or zero."""

    t1: Volume
    closeness: Volume

    @classmethod
    def from_brain(cls, brain: Volume) -> "Reference":
        t1 = brain.cropped(brain.box()).padded(MARGIN_MM)
        distance = ndimage.distance_transform_edt(t1.data <= 0, sampling=t1.spacing)
        return cls(t1, t1.like(np.rint(np.maximum(FAR_MM - distance, 0)).astype(np.uint8)))

    def within(self, distance_mm: float, grid: Volume) -> Volume:
        """The voxels of `grid` that lie in the brain or close to it."""
        return grid.like(self.closeness.resampled(grid).data >= FAR_MM - distance_mm)
