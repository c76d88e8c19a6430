"""Finding the T1's brain in a PET image, wherever the two scanners put their origins."""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import from_matvec
from numpy.typing import NDArray
from scipy.linalg import polar
from scipy.spatial.transform import Rotation

from alzflow.imaging.pet.anatomy import Anatomy
from alzflow.imaging.pet.grids import binned, bright_points
from alzflow.imaging.pet.levels import COMMON_FWHM_MM
from alzflow.imaging.pet.rigid import Image, Target
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume

SEARCH_SIGMA_MM = 4.0
SEARCH_SPACING_MM = 9.0
SEARCH_TOLERANCE_MM = 0.5
FINE_SPACING_MM = 4.0
FINE_TOLERANCE_MM = 0.03
MIRROR_TOLERANCE_MM = 0.15
BLOCK_MM = 20
JUDGED_BLOCK_MM = 24
# Levels of `_depth`. The first takes in the fall of uptake around the brain, but not the scalp.
BEYOND_EDGE, WITHIN_EDGE = 0.15, 0.98
START_PITCH_DEGREES = (0, -30, 30)
HALF_TURNS = [np.diag(2 * axis - 1) for axis in np.eye(3)]


@dataclass(frozen=True)
class Registration:
    # From the T1's points to the PET's.
    matrix: NDArray
    # The correlation with the tissues within blocks, and how much higher it is than that of
    # the PET's mirror image.
    similarity: float
    lead_over_mirror: float
    # How far the head in the PET is turned from the template's pose.
    tilt_degrees: float


def register(pet: Image, anatomy: Anatomy, oriented: bool = True) -> Registration:
    """`pet` is at the common resolution. Unless it is `oriented`, any axis may be reversed."""
    pet = Image(binned(pet.values, FINE_SPACING_MM - 1), pet.view)
    upright = polar(anatomy.to_template[:3, :3])[0]
    # The outline's own weight takes up what fluid and a thinly segmented cortex add at the edge.
    maps = [*anatomy.blurred, anatomy.outline.smoothed(COMMON_FWHM_MM / FWHM_PER_SIGMA)]
    depth = _depth(anatomy, FINE_SPACING_MM)
    fine = Target(depth.like(depth.data > BEYOND_EDGE), maps, BLOCK_MM)
    # Any head's edge fits any other's, so a fit is judged without it.
    inner = Target(depth.like(depth.data > WITHIN_EDGE), anatomy.blurred, JUDGED_BLOCK_MM)

    found = fine.fit(pet, _search(pet, anatomy, upright, oriented), FINE_TOLERANCE_MM).matrix
    mirrored = fine.fit(pet, found @ _mirror(anatomy), MIRROR_TOLERANCE_MM).matrix
    similarity, rival = inner.correlation(pet, found), inner.correlation(pet, mirrored)
    if not oriented and rival > similarity:
        found = fine.fit(pet, mirrored, FINE_TOLERANCE_MM).matrix
        similarity, rival = rival, similarity
    tilt = Rotation.from_matrix(found[:3, :3] @ upright.T).magnitude() if oriented else 0
    return Registration(found, similarity, similarity - rival, float(np.degrees(tilt)))


def _search(pet: Image, anatomy: Anatomy, upright: NDArray, oriented: bool) -> NDArray:
    """The best rough fit from several poses, each with the two brains' centres together."""
    rough = Image(binned(pet.values, 2 * SEARCH_SIGMA_MM - 2).smoothed(SEARCH_SIGMA_MM), pet.view)
    model = binned(anatomy.expected, 2 * SEARCH_SIGMA_MM - 2).smoothed(SEARCH_SIGMA_MM)
    depth = _depth(anatomy, SEARCH_SPACING_MM)
    target = Target(depth.like(depth.data > BEYOND_EDGE), [model])
    pitches = [Rotation.from_euler("x", x, degrees=True).as_matrix() for x in START_PITCH_DEGREES]
    # Half turns also find a head whose header is wrong, for quality control to reject.
    turned = pitches[:1] if oriented else pitches
    poses = pitches + [half @ pitch for half in HALF_TURNS for pitch in turned]
    here, there = (bright_points(one).mean(axis=1) for one in (model, rough.values))
    starts = [from_matvec(pose @ upright, there - pose @ upright @ here) for pose in poses]
    fits = [target.fit(rough, start, SEARCH_TOLERANCE_MM) for start in starts]
    return max(fits, key=lambda fit: fit.correlation).matrix


def _depth(anatomy: Anatomy, spacing_mm: float) -> Volume:
    """On a grid, 1 within the brain, falling to 0 over about a step on each side of its edge."""
    soft = anatomy.outline.smoothed(0.6 * spacing_mm)
    return soft.resampled(soft.grid(spacing_mm))


def _mirror(anatomy: Anatomy) -> NDArray:
    """The reflection in the plane between the hemispheres."""
    plane = anatomy.to_template[0] / np.linalg.norm(anatomy.to_template[0, :3])
    return np.eye(4) - 2 * np.outer([*plane[:3], 0], plane)
