"""A processed scan's maps in the template's space."""

import numpy as np

from alzflow.imaging.chain import Processed
from alzflow.imaging.outputs import TISSUES
from alzflow.imaging.template import Template
from alzflow.imaging.volume import Volume, transform_points

GM_REACH_MM = 5
WHITE_BYTE = 160
AFFINE_SAMPLES = 20_000


def modulated_grey_matter(scan: Processed, template: Template) -> Volume:
    """Grey matter on the VBM grid, scaled so that every region keeps its own volume."""
    near = template.reference.within(GM_REACH_MM, template.vbm_gm)
    inverse = scan.warp.inverse(near)
    grey = scan.fraction(TISSUES.index("GM")).moved(scan.matrix)
    warped = grey.sample(near.points() + inverse.shifts[:, near.data])
    volume_ratio = np.maximum(inverse.jacobian().data[near.data], 0) / np.linalg.det(scan.matrix)
    return near.filled((warped * volume_ratio).astype(np.float32))


def affine_brain(scan: Processed, template: Template) -> Volume:
    """The brain on the 1 mm grid, as bytes: 0 outside it and WHITE_BYTE in white matter.

    The matrix is the closest one to the whole mapping, so the skull has no say in it.
    """
    some = slice(None, None, scan.in_template.shape[1] // AFFINE_SAMPLES + 1)
    goals = scan.in_template[:, some]
    rows = np.linalg.lstsq(
        np.vstack([goals, np.ones(goals.shape[1])]).T, scan.mask.points()[:, some].T
    )[0]
    to_scan = np.vstack([rows.T, (0, 0, 0, 1)])
    mask = scan.mask.like(scan.mask.data.view(np.uint8)).moved(np.linalg.inv(to_scan))
    inside = mask.resampled(template.reference.t1, order=0)
    inside = inside.like(inside.data > 0)
    intensity = scan.mask.filled(scan.tissues.intensity)
    values = intensity.sample(transform_points(to_scan, inside.points()))
    return inside.filled(np.clip(np.rint(values * WHITE_BYTE), 1, 255).astype(np.uint8))
