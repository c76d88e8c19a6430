"""Finding the T1's brain in a PET image, wherever the two scanners put their origins."""

from dataclasses import dataclass

import numpy as np
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from nibabel.quaternions import mat2quat
from numpy.typing import NDArray

from alzflow.imaging.linear import Image, Target
from alzflow.imaging.pet.anatomy import Anatomy
from alzflow.imaging.pet.frames import at_resolution
from alzflow.imaging.pet.grids import binned, bright_points
from alzflow.imaging.pet.levels import COMMON_FWHM_MM
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume

START_PITCH_DEGREES = (0, -30, 30)
HALF_TURNS = [np.diag(2 * axis - 1) for axis in np.eye(3)]
SEARCH_VOXEL_MM, SEARCH_SIGMA_MM, SEARCH_SPACING_MM = 6, 4, 10
SEARCH_TOLERANCE_MM, SEARCH_STEPS = 0.5, 10

# The sharper the image, the less a region's own level of uptake pulls on its edges.
FINE_FWHM_MM, FINE_VOXEL_MM = 6.5, 3
# Interpolation averages unsmoothed noise, which draws a fit to places between the voxels.
LEAST_SMOOTHING_MM = 3
MEDIUM_SPACING_MM, MEDIUM_BLOCK_MM, MEDIUM_TOLERANCE_MM = 4, 16, 0.15
FINE_SPACING_MM, FINE_BLOCK_MM, FINE_TOLERANCE_MM = 3, 9, 0.03
JUDGED_BLOCK_MM = 24
# Levels of `_depth`. The first takes in the fall of uptake around the brain, but not the scalp.
BEYOND_EDGE, AT_EDGE, WITHIN_EDGE = 0.15, 0.3, 0.98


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


def register(pet: Image, fwhm_mm: float, anatomy: Anatomy, oriented: bool) -> Registration:
    """`pet` has the resolution `fwhm_mm`. Unless it is `oriented`, any axis may be reversed."""
    fine_mm = max(np.hypot(fwhm_mm, LEAST_SMOOTHING_MM), FINE_FWHM_MM)
    sharp = Image(binned(at_resolution(pet, fwhm_mm, fine_mm).values, FINE_VOXEL_MM), pet.view)
    rest_mm = np.sqrt(max(COMMON_FWHM_MM**2 - fine_mm**2, 0)) / FWHM_PER_SIGMA
    common = Image(sharp.values.smoothed(rest_mm), pet.view)
    search = _Search(common, anatomy)

    # The outline's own weight takes up what fluid and a thinly segmented cortex add at the edge.
    maps = [one.smoothed(fine_mm / FWHM_PER_SIGMA) for one in (*anatomy.tissues, anatomy.outline)]
    depth = _depth(anatomy, MEDIUM_SPACING_MM)
    medium = Target(depth.like(depth.data > BEYOND_EDGE), maps, MEDIUM_BLOCK_MM)
    # Any head's edge fits any other's, so a fit is judged without it.
    inner = Target(depth.like(depth.data > WITHIN_EDGE), anatomy.blurred, JUDGED_BLOCK_MM)

    left, _, right = np.linalg.svd(anatomy.to_template[:3, :3])
    upright = left @ right
    start = search.best([search.centred(pose @ upright) for pose in _poses(oriented)])
    found = medium.fit(sharp, start, MEDIUM_TOLERANCE_MM).matrix
    start = search.best([found @ _mirror(anatomy)])
    mirrored = medium.fit(sharp, start, MEDIUM_TOLERANCE_MM).matrix
    similarity, rival = inner.correlation(common, found), inner.correlation(common, mirrored)
    if not oriented and rival > similarity:
        found, similarity, rival = mirrored, rival, similarity

    depth = depth.resampled(depth.grid(FINE_SPACING_MM))
    fine = Target(depth.like(depth.data > AT_EDGE), maps, FINE_BLOCK_MM)
    found = fine.fit(sharp, found, FINE_TOLERANCE_MM).matrix
    tilt = 2 * np.arccos(min(mat2quat(found[:3, :3] @ upright.T)[0], 1)) if oriented else 0
    return Registration(found, similarity, similarity - rival, float(np.degrees(tilt)))


class _Search:
    """Rough fits of a healthy brain's uptake, which reach far."""

    def __init__(self, pet: Image, anatomy: Anatomy) -> None:
        values, model = (
            binned(one, SEARCH_VOXEL_MM).smoothed(SEARCH_SIGMA_MM)
            for one in (pet.values, anatomy.expected)
        )
        depth = _depth(anatomy, SEARCH_SPACING_MM)
        self._pet = Image(values, pet.view)
        self._target = Target(depth.like(depth.data > BEYOND_EDGE), [model])
        self._in_t1, self._in_pet = (bright_points(one).mean(axis=1) for one in (model, values))

    def centred(self, turn: NDArray) -> NDArray:
        """The matrix that turns the T1's brain, and puts its centre on the PET's."""
        return from_matvec(turn, self._in_pet - turn @ self._in_t1)

    def best(self, starts: list[NDArray]) -> NDArray:
        fits = [
            self._target.fit(self._pet, one, SEARCH_TOLERANCE_MM, SEARCH_STEPS) for one in starts
        ]
        return max(fits, key=lambda fit: fit.correlation).matrix


def _poses(oriented: bool) -> list[NDArray]:
    pitches = [euler2mat(x=np.radians(pitch)) for pitch in START_PITCH_DEGREES]
    # Half turns also find a head whose header is wrong, for quality control to reject.
    turned = pitches[:1] if oriented else pitches
    return pitches + [half @ pitch for half in HALF_TURNS for pitch in turned]


def _depth(anatomy: Anatomy, spacing_mm: float) -> Volume:
    """On a grid, 1 within the brain, falling to 0 over about a step on each side of its edge."""
    soft = binned(anatomy.outline, spacing_mm / 2).smoothed(0.6 * spacing_mm)
    return soft.resampled(soft.grid(spacing_mm))


def _mirror(anatomy: Anatomy) -> NDArray:
    """The reflection in the plane between the hemispheres."""
    plane = anatomy.to_template[0] / np.linalg.norm(anatomy.to_template[0, :3])
    return np.eye(4) - 2 * np.outer([*plane[:3], 0], plane)
