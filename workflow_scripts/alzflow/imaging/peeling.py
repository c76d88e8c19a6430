"""Telling the brain from what a dark layer parts from it: dura, marrow and scalp."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.reading import NO_BRAIN, UnusableScanError
from alzflow.imaging.reference import Reference
from alzflow.imaging.volume import Volume

GRID_MM, REACH_MM = 1.5, 21
# From about 7 mm inside the affine fit's outline all is brain, and from 4 mm outside it nothing.
CORE_SIGMA_MM, CORE_LEVEL, MISFIT_MM = 5, 0.92, 4
# In units of white matter. Tissue brightens by no more than RISE on the way out.
BRIGHTEST_FLUID, RISE = 0.4, 0.05
# Where grey matter lies in the histogram of the core's tissue, and the share of it that is tissue.
GREY_PERCENTILE, DARKEST_TISSUE = 20, 0.74
# The least cosine between a step and the way out.
OUTWARDS = 0.45
# The envelope spans sulci up to twice this wide.
SPAN_MM = 8
# It fades out between these distances from the eroded tissue.
FADE_MM = (2, 4)


def envelope(aligned: Volume, reference: Reference) -> Volume:
    """The brain with its sulci, from 0 to 1, in a bias-corrected head in the reference's pose."""
    grid = reference.t1.grid(GRID_MM)
    depth = reference.within(0.5, grid).smoothed(CORE_SIGMA_MM).data
    core = depth > CORE_LEVEL
    # Erosion breaks the thin bridges to marrow and muscle.
    faces = ndimage.generate_binary_structure(3, 1)
    head = aligned.reduced(grid).data
    eroded = ndimage.grey_erosion(head, footprint=faces)
    solid = head[core & (head > BRIGHTEST_FLUID)]
    if not solid.size:
        raise UnusableScanError(NO_BRAIN)
    grey_level = np.percentile(solid, GREY_PERCENTILE)
    reached = peeled(grid.like(eroded), depth, core, REACH_MM)
    tissue = (reached > DARKEST_TISSUE * grey_level) & (eroded - reached < RISE)
    tissue = core | (tissue & reference.within(MISFIT_MM, grid).data)
    grown = ndimage.distance_transform_edt(~tissue, GRID_MM) <= SPAN_MM
    beyond_mm = SPAN_MM + GRID_MM / 2 - ndimage.distance_transform_edt(grown, GRID_MM)
    return grid.like(np.interp(beyond_mm, FADE_MM, (1, 0)).astype(np.float32))


def peeled(head: Volume, depth: NDArray, core: NDArray, reach_mm: float) -> NDArray:
    """No voxel is brighter than the darkest one on its brightest way out from `core`.

    This is a grey-level reconstruction. Cortex hangs on white matter and keeps its intensity.
    The ways lead down `depth` only, so that one bridge does not let in the whole scalp.
    """
    slopes = np.gradient(depth, *head.spacing.tolist())
    least = OUTWARDS * np.sqrt(sum(slope**2 for slope in slopes))
    ways = [(slope < -least, slope > least) for slope in slopes]
    reached = np.where(core, head.data, 0).astype(np.float32)
    steps = np.rint(reach_mm / head.spacing)
    for step in range(int(steps.max())):
        grown = reached.copy()
        for axis in np.flatnonzero(steps > step):
            before, after, up, down = (
                np.moveaxis(one, axis, 0) for one in (reached, grown, *ways[axis])
            )
            np.maximum(after[1:], before[:-1] * up[:-1], out=after[1:])
            np.maximum(after[:-1], before[1:] * down[1:], out=after[:-1])
        reached = np.minimum(grown, head.data, out=grown)
    return reached
