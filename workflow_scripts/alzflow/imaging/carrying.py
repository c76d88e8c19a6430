"""Carrying an atlas from the brain that it was drawn on to our template."""

import numpy as np
import pandas as pd
from scipy import ndimage

from alzflow.imaging.affine import find_affine
from alzflow.imaging.atlas_sources import SourceAtlas
from alzflow.imaging.engines import Engine, Schedule
from alzflow.imaging.outputs import TISSUES
from alzflow.imaging.reference import RIM_MM, Reference
from alzflow.imaging.template import PRIOR_STEPS, Priors
from alzflow.imaging.volume import Volume, transform_points

# Fixed, so that an atlas is the same in every study.
ENGINE = Engine("greedy", seed=1)
SPACING_MM = 2.0
SCHEDULE = Schedule((30, 10, 5))
# How far a region may claim a scan's voxels of its own tissue, and how far it may spread
# over the template's voxels of that tissue which the atlas leaves out.
REACH_MM = 5.0
SPREAD_MM = 1.5


def carry(atlas: SourceAtlas, reference: Reference) -> Volume:
    """The atlas's labels on the reference's grid."""
    matrix = find_affine(atlas.brain, reference)
    grid = reference.t1.grid(SPACING_MM)
    warp = ENGINE.deformable(
        reference.t1.reduced(grid),
        atlas.brain.moved(matrix).reduced(grid),
        reference.within(RIM_MM, grid),
        SCHEDULE,
    )
    near = reference.within(REACH_MM, reference.t1)
    sources = transform_points(np.linalg.inv(matrix), warp.apply(near.points()))
    return near.filled(atlas.labels.sample_labels(sources))


def tissue_lookup(labels: Volume, regions: pd.DataFrame, priors: Priors) -> Volume:
    """For each tissue, the region that a voxel belongs to if it proves to be of that tissue."""
    grey, white = priors.gm.data.astype(np.int16), priors.wm.data
    expected = np.argmax([PRIOR_STEPS - grey - white, grey, white], axis=0)
    layers = np.zeros((*labels.shape, len(TISSUES)), np.uint16)
    for number, tissue in enumerate(TISSUES):
        own = np.isin(labels.data, regions["index"][regions["tissue"] == tissue])
        if not own.any():
            continue
        distance = ndimage.distance_transform_edt(~own, labels.spacing)
        left_out = (expected == number) & (distance > SPREAD_MM)
        # Cortical labels cover the sulci too, whose fluid is no ventricle's.
        if tissue != "CSF":
            left_out &= labels.data == 0
        nearest = ndimage.distance_transform_edt(
            ~(own | left_out), labels.spacing, return_distances=False, return_indices=True
        )
        layers[..., number] = (labels.data * own)[tuple(nearest)] * (distance <= REACH_MM)
    return labels.like(layers)
