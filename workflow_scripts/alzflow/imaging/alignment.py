"""From a scan in any pose to an affine matrix and a warp onto a reference brain."""

import numpy as np
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from numpy.typing import NDArray

from alzflow.imaging.engines import Engine, Schedule
from alzflow.imaging.reference import FAR_MM, Reference
from alzflow.imaging.volume import Volume
from alzflow.imaging.warp import Warp

SEARCH_MM = 6.0
AFFINE_MM = 3.0
# The metric sees this far beyond the brain: the dark skull, but not the bright scalp.
RIM_MM = 3.0
# The top of the head down to the base of the brain; below it, necks differ.
CRANIUM_MM = 130
TYPICAL_HEAD_ML = 1450
START_PITCH_DEGREES = (0, -25, 25, 50)
START_DROP_MM = (0, 25)

# Stiff while the skull is in view; once it is gone, supple enough to follow the folds.
COARSE = Schedule((30, 30, 20))
FINE = Schedule((20, 9), update_sigma=1.3, field_sigma=0.45, step=0.9)


def find_affine(scan: Volume, reference: Reference, engine: Engine) -> NDArray:
    """The matrix from the scan's points to the reference's."""
    medium = scan.reduced(scan.grid(AFFINE_MM))
    small = medium.reduced(scan.grid(SEARCH_MM))

    def target(spacing_mm: float) -> tuple[Volume, Volume]:
        grid = reference.t1.grid(spacing_mm)
        return reference.t1.reduced(grid), reference.within(RIM_MM, grid)

    fixed, mask = target(SEARCH_MM)
    # Rigid first: from a poor start, a free scale shrinks the brain onto any likely patch.
    tries = [engine.linear(fixed, small, mask, start, 6) for start in _starts(small, reference)]
    rigid, _ = max(tries, key=lambda found: found[1])
    scaled, _ = engine.linear(fixed, small, mask, rigid, 7)
    fixed, mask = target(AFFINE_MM)
    affine, _ = engine.linear(fixed, medium, mask, scaled, 12)
    return np.linalg.inv(affine)


def _starts(scan: Volume, reference: Reference) -> list[NDArray]:
    head = scan.like(scan.data > 0.15 * np.percentile(scan.data[scan.data > 0], 98)).points()
    centre = head[:, head[2] > np.percentile(head[2], 99.5) - CRANIUM_MM].mean(axis=1)
    brain = reference.within(0.5, reference.t1.grid(SEARCH_MM))
    scale = np.cbrt(TYPICAL_HEAD_ML / brain.total_ml)
    brain_centre = brain.points().mean(axis=1)
    poses = [
        (euler2mat(x=np.radians(pitch)), drop)
        for pitch in START_PITCH_DEGREES
        for drop in START_DROP_MM
    ]
    # Half turns find a head whose header is wrong, for quality control to reject. Without
    # them it would be forced into a wrong pose that the warp can disguise.
    poses += [(np.diag(2 * axis - 1), 0) for axis in np.eye(3)]
    return [
        from_matvec(scale * turn, centre - (0, 0, drop) - scale * turn @ brain_centre)
        for turn, drop in poses
    ]


def find_warps(
    aligned: Volume, reference: Reference, engine: Engine, spacing_mm: float
) -> tuple[Warp, Warp]:
    """The coarse and the whole warp from an aligned, bias-corrected scan to the reference."""
    grid = reference.t1.grid(max(AFFINE_MM, spacing_mm))
    coarse = _refinement(aligned, reference, Warp.identity(grid), engine, COARSE)
    if spacing_mm >= AFFINE_MM:
        return coarse, coarse

    brain = coarse.pull(reference.closeness)
    box = brain.like(brain.data >= FAR_MM - RIM_MM).box(AFFINE_MM)
    start = coarse.resampled(grid.cropped(box).grid(spacing_mm))
    return coarse, _refinement(aligned, reference, start, engine, FINE, strip=True).then(start)


def _refinement(
    aligned: Volume,
    reference: Reference,
    start: Warp,
    engine: Engine,
    schedule: Schedule,
    strip: bool = False,
) -> Warp:
    """The warp to apply before `start`. With `strip`, `start` is trusted to remove the skull."""
    grid = start.grid
    fixed = aligned.reduced(grid)
    moving = start.pull(reference.t1.antialiased(grid))
    distance = FAR_MM - start.pull(reference.closeness).data
    if strip:
        fixed = fixed.like(fixed.data * np.clip((RIM_MM - distance) / 2, 0, 1))
    return engine.deformable(fixed, moving, grid.like(distance <= RIM_MM), schedule)
