"""Maps on slices of the template, the left of the brain on the left."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import nibabel as nib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from alzflow.papers.cells import letter
from alzflow.papers.exhibits import BrainFigure, BrainMap

# The extent of an MNI brain along x, y and z, in millimetres.
BOUNDS = ((-76, 76), (-110, 78), (-76, 88))
AXIAL_SLICES = 4
AXIAL_GAP_MM = 14
# Where to cut when there are too few peaks: the left hippocampus, then evenly up the brain.
FALLBACK_PEAK = (-26, -18, -18)
FALLBACK_HEIGHTS = (-18, 2, 22, 42, -38, 62, -4, 12, 32)
# The figure is one sheet, measured in the brain's millimetres, since axes are slow to make.
SLICE_MM = np.ptp(BOUNDS[1])
TITLE_MM, GAP_MM, BAR_MM, MARGIN_MM = 34, 4, 90, 26


def draw_slices(description: BrainFigure, width: float) -> Figure:
    cuts = _cuts(description.peaks)
    background, white = _background(description.background)
    grey = {"cmap": "gray", "vmin": -0.3 * white, "vmax": 1.1 * white, "interpolation": "bilinear"}
    # Sagittal slices run along y and the others along x.
    edges = np.cumsum([GAP_MM, *(np.ptp(BOUNDS[axis == 0]) + GAP_MM for axis, _ in cuts)])
    centres = (edges[:-1] + edges[1:]) / 2
    rows, row_mm = len(description.maps), TITLE_MM + SLICE_MM
    across, down = edges[-1] + BAR_MM, rows * row_mm + MARGIN_MM
    figure = Figure(figsize=(width, width * down / across))
    sheet = figure.add_axes((0, 0, 1, 1), xlim=(0, across), ylim=(-down, 0))
    sheet.set_axis_off()
    small: dict = {"ha": "center", "va": "top", "fontsize": 7}
    for row, brain_map in enumerate(description.maps):
        top = -row * row_mm - TITLE_MM
        scale = _colours(brain_map)
        # Smoothing would drop every voxel that has a masked neighbour.
        coloured = {"cmap": scale.cmap, "norm": scale.norm, "interpolation": "nearest"}
        for centre, (axis, mm) in zip(centres, cuts, strict=True):
            for image, look in ((background, grey), (brain_map.image, coloured)):
                _show(sheet, (centre, top - SLICE_MM / 2), image, axis, mm, look)
        sheet.text(2 * GAP_MM, top + 2 * GAP_MM, f"({letter(row)}) {brain_map.title}", size=9)
        for side, x in zip("LR", BOUNDS[0], strict=True):
            sheet.text(centres[1] + 0.88 * x, top - 3 * GAP_MM, side, **small)
        box = edges[-1] + 2 * GAP_MM, top - 0.88 * SLICE_MM, 3 * GAP_MM, 0.76 * SLICE_MM
        bar = sheet.inset_axes(box, transform=sheet.transData)
        figure.colorbar(scale, cax=bar, label=brain_map.unit)
        bar.tick_params(labelsize=7, length=2, pad=1)
        bar.yaxis.labelpad = 1
    for centre, (axis, mm) in zip(centres, cuts, strict=True):
        label = f"{'xyz'[axis]} = {mm:z.0f}".replace("-", "\N{MINUS SIGN}")
        sheet.text(centre, -rows * row_mm - GAP_MM, label, **small)
    return figure


@lru_cache(maxsize=1)
def _background(path: Path) -> tuple[nib.Nifti1Image, float]:
    """The template, which a paper's figures share, and its brightest value but for outliers."""
    image = nib.Nifti1Image.from_filename(path)
    return image, float(np.percentile(image.get_fdata(dtype=np.float32)[::2, ::2, ::2], 99.9))


def _cuts(peaks: Sequence[Sequence[float]]) -> list[tuple[int, float]]:
    """A sagittal and a coronal cut through the first peak, and axial cuts through several."""
    heights: list[float] = []
    for z in [*(peak[2] for peak in peaks[:2]), *FALLBACK_HEIGHTS]:
        if len(heights) < AXIAL_SLICES and all(abs(z - cut) >= AXIAL_GAP_MM for cut in heights):
            heights.append(z)
    x, y, _ = peaks[0] if peaks else FALLBACK_PEAK
    return [(0, x), (1, y), *((2, z) for z in sorted(heights))]


def _colours(brain_map: BrainMap) -> ScalarMappable:
    if brain_map.signed:
        return ScalarMappable(Normalize(-brain_map.limit, brain_map.limit), "RdBu_r")
    return ScalarMappable(Normalize(0, brain_map.limit), "plasma")


def _show(
    sheet: Axes, centre: Sequence[float], image: nib.Nifti1Image, axis: int, mm: float, look: dict
) -> None:
    """Draw the non-zero voxels of one slice of an image whose axes are those of MNI space."""
    image = nib.as_closest_canonical(image)
    affine = np.asarray(image.affine)
    origin, step = affine[:3, 3], np.diag(affine)[:3]
    index = np.clip(round((mm - origin[axis]) / step[axis]), 0, image.shape[axis] - 1)
    plane = np.moveaxis(image.get_fdata(dtype=np.float32), axis, 0)[index]
    if not plane.any():
        return
    filled = np.argwhere(plane)
    start, stop = filled.min(axis=0), filled.max(axis=0) + 1
    corner = np.delete(origin - step / 2 - np.mean(BOUNDS, axis=1), axis) + centre
    (left, bottom), (right, top) = corner + np.delete(step, axis) * [start, stop]
    shown = np.ma.masked_equal(plane[tuple(map(slice, start, stop))].T, 0)
    sheet.imshow(shown, origin="lower", extent=(left, right, bottom, top), aspect="auto", **look)
