"""A later scan, brought to its baseline's pose, shading and intensity scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.engines import Engine
from alzflow.imaging.longitudinal import scale
from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.longitudinal.change import shading_since_baseline, unchanged
from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.measures import quality_measures
from alzflow.imaging.longitudinal.pose import find_pose
from alzflow.imaging.longitudinal.sampling import corrected_values
from alzflow.imaging.reading import NO_BRAIN, UnusableScanError
from alzflow.imaging.volume import Volume


@dataclass(frozen=True)
class FollowUp:
    to_template: NDArray
    # For each voxel of the person's brain on the common grid.
    intensities: NDArray
    measures: dict[str, float]


def follow(scan: Volume, anchor: Anchor, grid: Grid, engine: Engine) -> FollowUp:
    """`scan` is upright. Nothing but it and its baseline has a say in the result."""
    soft = scan.antialiased(anchor.head)
    pose = find_pose(soft, anchor, engine)
    if not np.isfinite(pose).all():
        raise UnusableScanError(NO_BRAIN)
    to_baseline = np.linalg.inv(pose)
    seen = soft.moved(to_baseline).resampled(anchor.head)
    in_brain = seen.data[anchor.brain.data]
    if np.mean(in_brain > 0) < 0.5 or in_brain.min() == in_brain.max():
        raise UnusableScanError(NO_BRAIN)
    bias = seen.like(anchor.bias.data * shading_since_baseline(seen, anchor).data)
    tissue = in_brain / bias.data[anchor.brain.data]

    to_template = anchor.to_template @ to_baseline
    brain = grid.mask.filled(anchor.bands > 0)
    values = corrected_values(scan.moved(to_template), bias.moved(anchor.to_template), brain)
    steady = unchanged(tissue, anchor).moved(anchor.to_template).nearest(brain.points())
    steady &= values > 0
    if not steady.any():
        raise UnusableScanError(NO_BRAIN)
    deciles = scale.carried_deciles(values[steady], anchor.bands[anchor.bands > 0][steady])
    intensities = np.interp(values, scale.landmarks(values, deciles), grid.landmarks)
    measures = quality_measures(scan.moved(to_baseline), bias, tissue, anchor)
    return FollowUp(to_template, intensities, measures)
