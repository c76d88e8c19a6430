"""A follow-up's quality-control picture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from alzflow.imaging.longitudinal.outputs import TOP
from alzflow.imaging.picture import SLICES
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
    picture = Image.fromarray(np.vstack([before * grey, after * grey, overlay]).astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for row, title in enumerate(ROWS):
        pen.text((6, row * PIXELS + 2), title, "white", font_size=14)
    for column, (axis, _) in enumerate(SLICES):
        pen.text((column * PIXELS + 6, 22), "P" if axis == 0 else "L", "white", font_size=14)
    return picture


def _slices(volume: Volume) -> NDArray:
    """Side by side, with the top or the front of the head upwards."""
    size = SIDE_MM / PIXELS
    panels = []
    for axis, position in SLICES:
        affine = np.diag([size, size, size, 1])
        affine[:3, 3] = np.array(CENTRE_MM) - SIDE_MM / 2
        affine[axis, 3] = position
        plane = Volume(np.expand_dims(np.empty((PIXELS, PIXELS)), axis), affine)
        panels.append(np.rot90(volume.resampled(plane).data.squeeze()))
    return np.hstack(panels)
