"""PET images with a known truth: painted from labels, and moved by known transforms."""

import numpy as np
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume, transform_points
from nibabel.affines import from_matvec
from scipy.spatial.transform import Rotation

SETTINGS = {"reference": "pons", "scanner_fwhm_mm": 6}
SCANNER_VOXEL_MM = (2.0, 2.0, 2.4)
SCANNER_SHAPE = (128, 128, 80)


def rigid(random, degrees, mm):
    """A turn and a shift of exactly these sizes, in random directions."""
    axis, direction = Rotation.random(2, random).apply([1, 0, 0])
    return from_matvec(Rotation.from_rotvec(axis * degrees, True).as_matrix(), direction * mm)


def scanned(activity, move, random, noise=0.1, voxel_mm=SCANNER_VOXEL_MM, shape=SCANNER_SHAPE):
    """`activity` after `move`, on a scanner's upright grid. `noise` is a share of the brain's."""
    moved = activity.moved(move)
    brain = moved.like(moved.data > 0.4 * moved.data.max())
    corner = brain.points().mean(axis=1) - np.multiply(voxel_mm, shape) / 2
    grid = Volume(
        np.zeros(shape), from_matvec(np.diag(voxel_mm), corner + random.uniform(-3, 3, 3))
    )
    data = moved.resampled(grid, order=3).data
    spread = noise * np.sqrt(data.clip(0) * moved.data[brain.data].mean())
    return grid.like((data + spread * random.standard_normal(shape)).astype(np.float32))


def painted(labels, head, white, fluid, random, levels=(1.0, 0.3)):
    """Uptake at 6 mm, from labels that our chain has not seen. Regions differ by about 15%."""
    uptake = levels[0] * random.lognormal(0, 0.15, labels.data.max() + 1)
    uptake[list(white)], uptake[list(fluid)] = levels[1], 0.03
    scalp = 0.15 * (head.data > 0.2 * np.percentile(head.data, 99))
    activity = labels.like(np.where(labels.data > 0, uptake[labels.data], scalp))
    return activity.smoothed(6 / FWHM_PER_SIGMA)


def error_mm(to_t1, move, points):
    """How far each of the T1's points lands from itself, after the move and our way back."""
    return np.linalg.norm(transform_points(to_t1 @ move, points) - points, axis=0)


def write_interfile(path, frame, mm, number_format="float"):
    lines = ["!INTERFILE", "!name of data file := before_renaming.i"]
    lines += [f"number format := {number_format}", "number of bytes per pixel := 4"]
    for axis, size in enumerate(frame.shape[:3], 1):
        lines += [f"matrix size [{axis}] := {size}", f"scaling factor (mm/pixel) [{axis}] := {mm}"]
    path.write_bytes(frame.astype("<f4").tobytes("F"))
    path.with_suffix(".i.hdr").write_bytes("\r\n".join(lines).encode())
    return path
