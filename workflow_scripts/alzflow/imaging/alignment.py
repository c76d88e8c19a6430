"""The warp of an aligned scan onto a reference brain."""

import numpy as np

from alzflow.imaging.engines import Engine, Schedule
from alzflow.imaging.reference import FAR_MM, RIM_MM, Reference
from alzflow.imaging.volume import Volume
from alzflow.imaging.warp import Warp

COARSE_MM = 3.0
# First stiff, to carry the outline and the ventricles; then supple enough to follow the folds.
COARSE = Schedule((30, 30, 20))
FINE = Schedule((20, 9), update_sigma=1.3, field_sigma=0.45, step=0.9)


def find_warps(
    aligned: Volume, envelope: Volume, reference: Reference, engine: Engine, spacing_mm: float
) -> tuple[Warp, Warp]:
    """The coarse and the whole warp from an aligned, bias-corrected scan to the reference."""
    grid = reference.t1.grid(max(COARSE_MM, spacing_mm))
    coarse = _refinement(aligned, envelope, reference, Warp.identity(grid), engine, COARSE)
    if spacing_mm >= COARSE_MM:
        return coarse, coarse

    brain = coarse.pull(reference.closeness)
    box = brain.like(brain.data >= FAR_MM - RIM_MM).box(COARSE_MM)
    start = coarse.resampled(grid.cropped(box).grid(spacing_mm))
    return coarse, _refinement(aligned, envelope, reference, start, engine, FINE).then(start)


def _refinement(
    aligned: Volume,
    envelope: Volume,
    reference: Reference,
    start: Warp,
    engine: Engine,
    schedule: Schedule,
) -> Warp:
    """The warp to apply before `start`."""
    grid = start.grid
    # With the skull in view, its stronger edges would draw the template's outline outwards.
    fixed = grid.like(aligned.reduced(grid).data * envelope.reduced(grid).data)
    moving = start.pull(reference.t1.antialiased(grid))
    # Beyond the field of view the template stands in, lest it be squeezed into what is in view.
    unseen = ~aligned.holds(grid.like(np.ones(grid.shape, bool)).points()).reshape(grid.shape)
    fixed.data[unseen] = moving.data[unseen] / reference.t1.data.max()
    distance = FAR_MM - start.pull(reference.closeness).data
    return engine.deformable(fixed, moving, grid.like(distance <= RIM_MM), schedule)
