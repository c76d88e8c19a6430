"""A scan's quality-control picture."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from alzflow.imaging.chain import Processed
from alzflow.imaging.template import HIPPOCAMPI, Template
from alzflow.imaging.volume import Volume, transform_points

PIXELS = 280
SIDE_MM = 224
CENTRE_MM = (0, -18, 8)
# The axis that each slice cuts, and where in the template.
SLICES = ((0, -26), (1, -20), (2, -18), (2, 20))
MASK_COLOUR = (255, 70, 70)
HIPPOCAMPUS_COLOUR = (255, 230, 0)
TISSUE_COLOURS = np.array([(40, 90, 200), (130, 130, 130), (255, 255, 255)])


def processed_picture(scan: Processed, template: Template) -> Image.Image:
    """Above, the head with the mask and the hippocampi outlined; below, the tissues."""
    fractions = [scan.fraction(tissue) for tissue in range(len(TISSUE_COLOURS))]
    columns = []
    for axis, position in SLICES:
        aligned = _plane(axis, position, CENTRE_MM, SIDE_MM)
        own = transform_points(np.linalg.inv(scan.matrix), aligned)
        head = _grey(scan.corrected.sample(own) / 1.25)
        shares = np.array([fraction.sample(own) for fraction in fractions])
        hippocampi = np.isin(template.anatomy.nearest(scan.warp.apply(aligned)), HIPPOCAMPI)
        head[_edge(shares.sum(axis=0) > 0.5)] = MASK_COLOUR
        head[_edge(hippocampi)] = HIPPOCAMPUS_COLOUR
        columns.append(np.vstack([head, (shares.T @ TISSUE_COLOURS).reshape(head.shape)]))
    return _labelled(np.hstack(columns), [axis for axis, _ in SLICES])


def raw_picture(scan: Volume) -> Image.Image:
    """The middle slices of a scan in which no brain was found."""
    extent = np.array(scan.shape) * scan.spacing
    brightest = np.percentile(scan.data[scan.data > 0], 99)
    planes = [_plane(axis, extent[axis] / 2, tuple(extent / 2), extent.max()) for axis in range(3)]
    return _labelled(
        np.hstack([_grey(scan.sample(plane) / brightest) for plane in planes]), [0, 1, 2]
    )


def _plane(axis: int, position: float, centre: tuple[float, ...], side_mm: float) -> NDArray:
    across, up = (other for other in range(3) if other != axis)
    offsets = np.linspace(-side_mm / 2, side_mm / 2, PIXELS)
    points = np.full((3, PIXELS, PIXELS), position, np.float32)
    points[across] = centre[across] + offsets
    points[up] = centre[up] - offsets[:, None]
    return points.reshape(3, -1)


def _grey(values: NDArray) -> NDArray:
    return np.repeat(255 * np.clip(values, 0, 1), 3).reshape(PIXELS, PIXELS, 3)


def _edge(inside: NDArray) -> NDArray:
    inside = inside.reshape(PIXELS, PIXELS)
    return ndimage.binary_dilation(inside) & ~inside


def _labelled(pixels: NDArray, axes: list[int]) -> Image.Image:
    picture = Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))
    pen = ImageDraw.Draw(picture)
    for column, axis in enumerate(axes):
        pen.text((column * PIXELS + 6, 4), "P" if axis == 0 else "L", "white", font_size=14)
    return picture
