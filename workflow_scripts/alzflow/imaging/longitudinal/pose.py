"""The rigid movement of a head between its baseline and a later scan."""

from collections.abc import Iterator

import numpy as np
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from numpy.typing import NDArray

from alzflow.imaging.affine import CRANIUM_MM
from alzflow.imaging.bias import flattened
from alzflow.imaging.engines import Engine
from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.volume import Volume

SEARCH_MM = 6.0
START_PITCH_DEGREES = (0, -30, 30)
# From this similarity on, of greedy's best 10,000, the head is found and no other start is tried.
FOUND = 8500
# Finer than the anchor, so that interpolating it favours no pose.
MOVING_MM = 1.5


def cranium_centre(scan: Volume) -> NDArray:
    """The middle of the top of the head, whatever the field of view shows of the neck."""
    small = flattened(scan.resampled(scan.grid(SEARCH_MM)))
    points = small.like(small.data >= small.data.mean()).points()
    return points[:, points[2] >= np.quantile(points[2], 0.995) - CRANIUM_MM].mean(axis=1)


def find_pose(soft: Volume, anchor: Anchor, engine: Engine) -> NDArray:
    """The matrix from the baseline's points to the scan's. `soft` is as smooth as the anchor."""
    search = anchor.head.grid(SEARCH_MM)
    moving = soft.resampled(soft.grid(MOVING_MM)) if soft.spacing.max() < MOVING_MM else soft
    # greedy's single precision fails in very large or small units.
    head, moving = (one.like(one.data / (one.data.mean() or 1)) for one in (anchor.head, moving))
    mask = anchor.brain.resampled(search, order=0)
    # At this scale, a coil's shading would outweigh the anatomy.
    fixed, small = (
        flattened(head.reduced(search)),
        flattened(moving.reduced(moving.grid(SEARCH_MM))),
    )
    tries = []
    for start in _starts(anchor.centre, cranium_centre(soft)):
        tries.append(engine.linear(fixed, small, mask, start, 6))
        if tries[-1][1] > FOUND:
            break
    rough, _ = max(tries, key=lambda found: found[1])
    return engine.linear(head, moving, anchor.brain, rough, 6)[0]


def _starts(baseline_centre: NDArray, centre: NDArray) -> Iterator[NDArray]:
    for pitch in START_PITCH_DEGREES:
        turn = euler2mat(x=np.radians(pitch))
        yield from_matvec(turn, centre - turn @ baseline_centre)
