"""A later scan, brought to its baseline's pose, shading and intensity scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.engines import Engine
from alzflow.imaging.longitudinal import scale
from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.longitudinal.change import scanner_change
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
    in_brain = seen.data[anchor.inner.data]
    if np.mean(in_brain > 0) < 0.5 or in_brain.min() == in_brain.max():
        raise UnusableScanError(NO_BRAIN)
    change = scanner_change(seen, anchor)

    to_template = anchor.to_template @ to_baseline
    values = corrected_values(
        scan.moved(to_template),
        change.bias.moved(anchor.to_template),
        grid.mask.filled(anchor.inside),
    )
    return FollowUp(
        to_template,
        scale.matched(values, change.deciles, grid.landmarks),
        quality_measures(scan.moved(to_baseline), seen, change.bias, anchor),
    )
