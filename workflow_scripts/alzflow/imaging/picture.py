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
        aligned = plane_points(axis, position, CENTRE_MM, SIDE_MM)
        own = transform_points(np.linalg.inv(scan.matrix), aligned)
        head = grey_pixels(scan.corrected.sample(own) / 1.25)
        shares = np.array([fraction.sample(own) for fraction in fractions])
        hippocampi = np.isin(template.anatomy.nearest(scan.warp.apply(aligned)), HIPPOCAMPI)
        head[edge_of(shares.sum(axis=0) > 0.5)] = MASK_COLOUR
        head[edge_of(hippocampi)] = HIPPOCAMPUS_COLOUR
        columns.append(np.vstack([head, (shares.T @ TISSUE_COLOURS).reshape(head.shape)]))
    return with_sides(np.hstack(columns), [axis for axis, _ in SLICES])


def raw_picture(scan: Volume) -> Image.Image:
    """The middle slices of a scan in which no brain was found."""
    extent = np.array(scan.shape) * scan.spacing
    brightest = np.percentile(scan.data[scan.data > 0], 99)
    planes = [
        plane_points(axis, extent[axis] / 2, tuple(extent / 2), extent.max()) for axis in range(3)
    ]
    return with_sides(
        np.hstack([grey_pixels(scan.sample(plane) / brightest) for plane in planes]), [0, 1, 2]
    )


def plane_points(
    axis: int, position: float, centre: tuple[float, ...], side_mm: float, pixels: int = PIXELS
) -> NDArray:
    """Row by row, with the top or the front of the head upwards."""
    across, up = (other for other in range(3) if other != axis)
    offsets = np.linspace(-side_mm / 2, side_mm / 2, pixels)
    points = np.full((3, pixels, pixels), position, np.float32)
    points[across] = centre[across] + offsets
    points[up] = centre[up] - offsets[:, None]
    return points.reshape(3, -1)


def grey_pixels(values: NDArray) -> NDArray:
    return np.repeat(255 * np.clip(values, 0, 1), 3).reshape(PIXELS, PIXELS, 3)


def edge_of(inside: NDArray) -> NDArray:
    inside = inside.reshape(PIXELS, PIXELS)
    return ndimage.binary_dilation(inside) & ~inside


def with_sides(pixels: NDArray, axes: list[int], top: int = 4) -> Image.Image:
    """The picture, with a letter for the side that lies to the left of each column."""
    picture = Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))
    pen, width = ImageDraw.Draw(picture), picture.width // len(axes)
    for column, axis in enumerate(axes):
        pen.text((column * width + 6, top), "P" if axis == 0 else "L", "white", font_size=14)
    return picture
