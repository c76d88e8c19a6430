"""A follow-up's quality-control picture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from alzflow.imaging.longitudinal.outputs import TOP
from alzflow.imaging.picture import SLICES, plane_points, with_sides
from alzflow.imaging.volume import Volume

PIXELS = 224
SIDE_MM = 190
CENTRE_MM = (0, -17, 5)
# A change of this size has the full colour.
FULL_CHANGE = 40
DARKER, BRIGHTER = np.array([(60, 150, 255), (255, 70, 40)])
ROWS = ("Baseline", "This visit", "Change")


def change_picture(baseline: Volume, visit: Volume) -> Image.Image:
    """Both volumes and their difference, in the slices of the T1's picture."""
    before, after = _slices(baseline)[..., None], _slices(visit)[..., None]
    change = np.clip((after - before) / FULL_CHANGE, -1, 1)
    grey = np.full(3, 255 / TOP)
    colour = np.where(change < 0, DARKER, BRIGHTER)
    overlay = np.abs(change) * colour + (1 - np.abs(change)) * before * grey / 4
    pixels = np.vstack([before * grey, after * grey, overlay])
    picture = with_sides(pixels, [axis for axis, _ in SLICES], top=22)
    for row, title in enumerate(ROWS):
        ImageDraw.Draw(picture).text((6, row * PIXELS + 2), title, "white", font_size=14)
    return picture


def _slices(volume: Volume) -> NDArray:
    planes = [plane_points(axis, at, CENTRE_MM, SIDE_MM, PIXELS) for axis, at in SLICES]
    return np.hstack([volume.sample(plane).reshape(PIXELS, PIXELS) for plane in planes])
