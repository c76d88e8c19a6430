"""The region whose uptake is 1: drawn on the template, and carried to each head."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.pet.anatomy import Anatomy
from alzflow.imaging.volume import Volume, transform_points
from alzflow.imaging.warp import Warp

# Label numbers of the anatomy atlas.
BRAIN_STEM = 35
CEREBELLAR_CORTEX = (38, 39)
# In the template: the direction of the brain stem, and the notches below and above the pons.
STEM_AXIS = np.array([0, 0.26, 0.966])
PONS_ENDS_MM = np.array([(0, -31, -49), (0, -23, -21.5)])
EROSION_MM = 3
# No warp moves the brain stem or the cerebellum as far.
WARP_REACH_MM = 20


def reference_in_template(name: str, template: Path) -> Volume:
    labels = Volume.load(template / "anatomy_1mm.nii.gz")
    if name == "brain":
        return labels.like(labels.data > 0)
    if name == "cerebellum":
        region = labels.like(np.isin(labels.data, CEREBELLAR_CORTEX))
        return region.cropped(region.box(1))
    stem = labels.like(labels.data == BRAIN_STEM)
    stem = stem.cropped(stem.box(1))
    low, high = PONS_ENDS_MM @ STEM_AXIS
    height = STEM_AXIS @ stem.points()
    pons = stem.filled((low <= height) & (height <= high))
    return pons.like(ndimage.distance_transform_edt(pons.data, pons.spacing) > EROSION_MM)


def reference_in_head(region: Volume, anatomy: Anatomy, warp: Warp) -> NDArray:
    """For each voxel of the head's mask, whether it is tissue of the region."""
    aligned = transform_points(anatomy.to_template, anatomy.mask.points())
    low, high = (region.affine @ [*corner, 1] for corner in ((0, 0, 0), region.shape))
    offsets = np.abs(aligned - (low + high)[:3, None] / 2)
    near = (offsets < np.abs(high - low)[:3, None] / 2 + WARP_REACH_MM).all(axis=0)
    inside = near & anatomy.is_tissue
    inside[inside] = region.nearest(warp.apply(aligned[:, inside]))
    return inside
