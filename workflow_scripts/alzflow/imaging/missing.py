"""Where a scan lacks part of the brain: beyond its field of view, or in a hole."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.imaging.chain import Processed
from alzflow.imaging.template import Template

# In units of white matter. Grey matter lies between this and a brain's own surface.
WHITE_LEVEL = 0.93
# The anatomy atlas's labels where white matter lies bare in a whole brain too: beyond the brain,
# the ventricles, the brain stem and the ventral diencephalon.
BARE_BY_NATURE = (0, 4, 11, 35, 46, 49, 50, 51, 52, 61, 62)
# A cut lays bare at least this much white matter within a window of this width.
BARE_MM2, WINDOW_MM = 40, 12
CORE_GRID_MM, CORE_SIGMA_MM, CORE_LEVEL = 2, 4, 0.97
# As a share of the ventricles' fluid.
VOID_LEVEL = 0.4


def cut_faces(scan: Processed, template: Template) -> NDArray:
    """For each voxel of the mask, whether the scan ends or has been blanked next to it.

    A stripping also blanks wide sulci, and may be cropped up to the brain. But those surfaces are
    lined with grey matter, while a cut lays white matter bare.
    """
    box = scan.mask.box(WINDOW_MM)
    mask = scan.mask.cropped(box)
    beside_blank = ndimage.binary_dilation(scan.corrected.data[box] == 0, border_value=True)
    bare = beside_blank[mask.data] & (scan.tissues.intensity > WHITE_LEVEL)
    bare[bare] = ~np.isin(template.anatomy.nearest(scan.in_template[:, bare]), BARE_BY_NATURE)
    window = np.rint(WINDOW_MM / mask.spacing / 2).astype(int) * 2 + 1
    share = ndimage.uniform_filter(mask.filled(bare.astype(np.float32)).data, window)
    cut = beside_blank & (share * window.prod() * mask.face_mm2 > BARE_MM2)
    if scan.icv_ml is not None:
        cut |= ndimage.binary_dilation(np.zeros(mask.shape, bool), border_value=True)
    return cut[mask.data]


def void_ml(scan: Processed, template: Template) -> float:
    """Judged through the affine fit, since the warp squeezes the template out of a hole."""
    grid = template.reference.t1.grid(CORE_GRID_MM)
    core = grid.like(template.reference.within(0.5, grid).smoothed(CORE_SIGMA_MM).data > CORE_LEVEL)
    head = scan.corrected.moved(scan.matrix)
    values = head.nearest(core.points())
    dark = values <= VOID_LEVEL * scan.tissues.fluid_level
    if scan.icv_ml is None:
        # Blank sulci widen with atrophy, so only what adjoins a cut counts.
        faces = scan.mask.filled(cut_faces(scan, template)).moved(scan.matrix).reduced(grid)
        dark &= (values > 0) | (faces.smoothed(CORE_SIGMA_MM).data[core.data] > 0.02)
    return core.filled(dark).total_ml
