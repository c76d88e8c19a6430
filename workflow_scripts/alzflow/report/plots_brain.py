"""Maps on slices of the template, the left of the brain on the left."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import nibabel as nib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from alzflow.papers.exhibits import BrainFigure, BrainMap

# The extent of an MNI brain along x, y and z, in millimetres.
BOUNDS = ((-76, 76), (-110, 78), (-76, 88))
AXIAL_SLICES = 4
AXIAL_GAP_MM = 14
# Where to cut when there are too few peaks: the left hippocampus, then evenly up the brain.
FALLBACK_PEAK = (-26, -18, -18)
FALLBACK_HEIGHTS = (-18, 2, 22, 42, -38, 62, -4, 12, 32)
ROW_INCHES = 1.5


def draw_slices(description: BrainFigure, width: float) -> Figure:
    cuts = _cuts(description.peaks)
    background = nib.Nifti1Image.from_filename(description.background)
    white = float(np.percentile(background.get_fdata()[::2, ::2, ::2], 99.9))
    grey = {"cmap": "gray", "vmin": -0.3 * white, "vmax": 1.1 * white, "interpolation": "bilinear"}
    # Sagittal slices run along y and the others along x. The last column is the colour bar.
    widths = [np.ptp(BOUNDS[1 if axis == 0 else 0]) for axis, _ in cuts]
    figure = Figure(figsize=(width, ROW_INCHES * len(description.maps)))
    grid = figure.subplots(
        len(description.maps),
        len(cuts) + 1,
        squeeze=False,
        width_ratios=[*widths, 90],
        gridspec_kw={"left": 0.01, "right": 1, "top": 0.95, "bottom": 0.04, "wspace": 0.02},
    )
    for letter, row, brain_map in zip(ascii_lowercase, grid, description.maps, strict=False):
        for axes, (axis, mm) in zip(row, cuts, strict=False):
            _show(axes, background, axis, mm, **grey)
            # Smoothing would drop every voxel that has a masked neighbour.
            overlay = _show(
                axes, brain_map.image, axis, mm, interpolation="nearest", **_colours(brain_map)
            )
            if row[0] is grid[-1][0]:
                label = f"{'xyz'[axis]} = {mm:z.0f}".replace("-", "\N{MINUS SIGN}")
                axes.text(0.5, 0, label, **_at(axes, "center", "top"))
        for side, x in (("L", 0.06), ("R", 0.94)):
            row[1].text(x, 0.9, side, **_at(row[1], "center", "center"))
        row[0].set_title(f"({letter}) {brain_map.title}", pad=2)
        row[-1].set_axis_off()
        bar = row[-1].inset_axes((0.08, 0.12, 0.13, 0.76))
        figure.colorbar(overlay, cax=bar, label=brain_map.unit)
        bar.tick_params(labelsize=7, length=2, pad=1)
        bar.yaxis.labelpad = 1
    return figure


def _cuts(peaks: Sequence[Sequence[float]]) -> list[tuple[int, float]]:
    """A sagittal and a coronal cut through the first peak, and axial cuts through several."""
    heights: list[float] = []
    for z in [*(peak[2] for peak in peaks[:2]), *FALLBACK_HEIGHTS]:
        if len(heights) < AXIAL_SLICES and all(abs(z - cut) >= AXIAL_GAP_MM for cut in heights):
            heights.append(z)
    x, y, _ = peaks[0] if peaks else FALLBACK_PEAK
    return [(0, x), (1, y), *((2, z) for z in sorted(heights))]


def _colours(brain_map: BrainMap) -> dict:
    if brain_map.signed:
        return {"cmap": "RdBu_r", "vmin": -brain_map.limit, "vmax": brain_map.limit}
    return {"cmap": "plasma", "vmin": 0, "vmax": brain_map.limit}


def _at(axes: Axes, horizontal: str, vertical: str) -> dict:
    return {"transform": axes.transAxes, "ha": horizontal, "va": vertical, "fontsize": 7}


def _show(axes: Axes, image: nib.Nifti1Image, axis: int, mm: float, **colours: Any) -> AxesImage:
    """Draw the non-zero voxels of one slice of an image whose axes are those of MNI space."""
    image = nib.as_closest_canonical(image)
    affine = np.asarray(image.affine)
    origin, step = affine[:3, 3], np.diag(affine)[:3]
    index = np.clip(round((mm - origin[axis]) / step[axis]), 0, image.shape[axis] - 1)
    plane = np.moveaxis(image.get_fdata(), axis, 0)[index]
    across, up = (other for other in range(3) if other != axis)
    left, bottom = (origin - step / 2)[[across, up]]
    right, top = (origin + step * (np.array(image.shape) - 0.5))[[across, up]]
    shown = axes.imshow(
        np.ma.masked_equal(plane.T, 0),
        origin="lower",
        extent=(left, right, bottom, top),
        **colours,
    )
    # Every slice is as tall as an axial one, so that all share a scale and a baseline.
    middle, half = np.mean(BOUNDS[up]), np.ptp(BOUNDS[1]) / 2
    axes.set(xlim=BOUNDS[across], ylim=(middle - half, middle + half))
    axes.set_axis_off()
    return shown
