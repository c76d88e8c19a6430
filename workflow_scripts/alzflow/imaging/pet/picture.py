"""A PET's quality-control picture."""

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from alzflow.imaging import picture as drawing
from alzflow.imaging.pet.anatomy import Anatomy
from alzflow.imaging.pet.chain import Processed
from alzflow.imaging.volume import transform_points

# The axis that each slice cuts, and where in the template. The first three cross the pons.
SLICES = ((0, -4), (1, -26), (2, -34), (2, 10))
REFERENCE_COLOUR = (60, 255, 90)


def processed_picture(scan: Processed, anatomy: Anatomy, reference: NDArray) -> Image:
    """Above, the PET with the T1's outlines; below, the uptake that the T1's tissues predict."""
    brightest = np.percentile(scan.values[scan.seen], 99.5)
    region = anatomy.mask.filled(reference.view(np.uint8))
    from_template = np.linalg.inv(anatomy.to_template)
    columns = []
    for axis, position in SLICES:
        plane = drawing.plane_points(axis, position, drawing.CENTRE_MM, drawing.SIDE_MM)
        points = transform_points(from_template, plane)
        rows = [
            drawing.grey_pixels(scan.suvr.sample(points) / brightest),
            drawing.grey_pixels(anatomy.expected.sample(points) / anatomy.expected.data.max()),
        ]
        for inside, colour in ((anatomy.outline, drawing.MASK_COLOUR), (region, REFERENCE_COLOUR)):
            edge = drawing.edge_of(inside.sample(points) > 0.5)
            for row in rows:
                row[edge] = colour
        columns.append(np.vstack(rows))
    return drawing.with_sides(np.hstack(columns), [axis for axis, _ in SLICES])
