"""One person's head, as a T1 scanner and a PET scanner see it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from nibabel.affines import from_matvec
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from alzflow.imaging.volume import EVERYWHERE, FWHM_PER_SIGMA, Volume
from alzflow.simulate import planted
from alzflow.simulate.anatomy import Anatomy, anatomy, centres

FIELD_OF_VIEW_MM = np.array([186, 228, 198])
BRAIN_CENTRE_MM = np.array([[0], [-20], [10]], np.float32)
# The template is larger than most heads.
TEMPLATE_ICV_ML = 2040
WAVES = 12
VENTRICLE_SWELLING = 0.45
WHITE_SIGNAL = 500
NOISE = 0.015
GREY_BQ_PER_ML = 24_000
SCANNER_FWHM_MM = 6
SLAB_VOXELS = 50_000

OfPoints = Callable[[NDArray], NDArray]


@dataclass(frozen=True)
class Head:
    """How a person differs from the template: by a scale on each axis, and by smooth waves."""

    scales: NDArray
    frequencies: NDArray
    phases: NDArray
    amplitudes_mm: NDArray

    @classmethod
    def draw(cls, random: np.random.Generator, icv_ml: float = 1530) -> "Head":
        proportions = random.uniform(0.97, 1.03, (3, 1))
        scales = proportions * (TEMPLATE_ICV_ML / icv_ml / proportions.prod()) ** (1 / 3)
        directions = Rotation.random(WAVES, random).apply([1, 0, 0])
        frequencies = directions * 2 * np.pi / random.uniform(60, 140, (WAVES, 1))
        phases = random.uniform(0, 2 * np.pi, (WAVES, 1))
        parts = (scales, frequencies, phases, random.normal(0, 0.4, (3, WAVES)))
        return cls(*(part.astype(np.float32) for part in parts))

    def posed(
        self, random: np.random.Generator, voxel_mm: float, tilt_degrees: float = 3
    ) -> tuple[Volume, OfPoints]:
        """A scanner's grid, and what takes its points to their places in the template."""
        shape = (FIELD_OF_VIEW_MM / voxel_mm).astype(int)
        affine = from_matvec(np.eye(3) * voxel_mm, -FIELD_OF_VIEW_MM / 2)
        grid = Volume(np.ones(shape, bool), affine)
        turn = Rotation.from_rotvec(random.normal(0, tilt_degrees, 3), degrees=True).as_matrix()
        shift = random.uniform(-3, 3, (3, 1)).astype(np.float32)

        def in_template(points: NDArray) -> NDArray:
            points = turn.astype(np.float32) @ (points + shift) * self.scales + BRAIN_CENTRE_MM
            return points + self.amplitudes_mm @ np.sin(self.frequencies @ points + self.phases)

        return grid, in_template


def t1_signal(
    head: Head,
    random: np.random.Generator,
    atrophy: float,
    voxel_mm: float,
    stripped: bool = False,
    brain_scale: float = 1.0,
) -> Volume:
    """A posed head without bias or noise. `brain_scale` shrinks the brain inside its skull."""
    maps = _maps(voxel_mm)
    brain = maps.t1.like(maps.t1.data - atrophy * maps.t1_loss)

    def signal_at(points: NDArray) -> NDArray:
        inner = (points - BRAIN_CENTRE_MM) / brain_scale + BRAIN_CENTRE_MM
        signal = brain.sample(_swollen(inner, atrophy))
        if stripped:
            return signal * (signal > 0.15)
        return np.maximum(signal, maps.surroundings.sample(points, "nearest"))

    return _scanned(*head.posed(random, voxel_mm), signal_at)


def acquire(signal: Volume, random: np.random.Generator, noise: float = NOISE) -> Volume:
    """Add a coil's shading and Rician noise."""
    x, y, z = (
        slope * np.linspace(-1, 1, size, dtype=np.float32)
        for slope, size in zip(random.normal(0, 0.06, 3).tolist(), signal.shape, strict=True)
    )
    shaded = signal.data * np.exp(x[:, None, None] + y[:, None] + z)
    real, imaginary = noise * random.standard_normal((2, *signal.shape), np.float32)
    return signal.like((np.hypot(shaded + real, imaginary) * WHITE_SIGNAL).astype(np.int16))


def fdg_uptake(
    head: Head,
    random: np.random.Generator,
    atrophy: float,
    hypometabolism: float,
    voxel_mm: float,
    tilt_degrees: float,
) -> Volume:
    """Activity in Bq/mL at the scanner's resolution, without noise."""
    maps = _maps(voxel_mm)
    remaining = maps.uptake.data - atrophy * maps.uptake_loss
    remaining *= 1 - hypometabolism * maps.hypometabolic
    brain = maps.uptake.like(remaining)

    def uptake_at(points: NDArray) -> NDArray:
        around = maps.surroundings.sample(points, "nearest")
        return brain.sample(_swollen(points, atrophy)) + 0.15 * around

    uptake = _scanned(*head.posed(random, voxel_mm, tilt_degrees), uptake_at)
    activity = uptake.data * GREY_BQ_PER_ML * random.lognormal(0, 0.2)
    return uptake.like(activity).smoothed(SCANNER_FWHM_MM / FWHM_PER_SIGMA)


def pet_frame(
    uptake: Volume, random: np.random.Generator, noise: float, motion_mm: float
) -> Volume:
    """Add counting noise, which is `noise` of grey matter's activity, and a small movement."""
    moved = ndimage.shift(uptake.data, random.normal(0, motion_mm, 3) / uptake.spacing, order=1)
    spread = noise * np.sqrt(moved * GREY_BQ_PER_ML)
    return uptake.like(np.abs(moved + spread * random.standard_normal(uptake.shape, np.float32)))


def _scanned(grid: Volume, in_template: OfPoints, value_at: OfPoints) -> Volume:
    """Slab by slab, since arrays of all the points would take a gigabyte at 1 mm."""
    values = np.empty(grid.shape, np.float32)
    thickness = max(SLAB_VOXELS // values[0].size, 1)
    for start in range(0, len(values), thickness):
        box = (slice(start, start + thickness), *EVERYWHERE[1:])
        slab = grid.cropped(box)
        values[box] = value_at(in_template(slab.points())).reshape(slab.shape)
    return grid.like(values)


def _maps(voxel_mm: float) -> Anatomy:
    return anatomy(1 if voxel_mm < 2 else 2)


def _swollen(points: NDArray, atrophy: float) -> NDArray:
    """Sampling nearer to a ventricle's centre swells it."""
    for place in planted.VENTRICLES:
        for centre in centres(place).astype(np.float32):
            away = points - centre[:, None]
            nearness = np.exp(np.einsum("ij,ij->j", away, away) / (-0.5 * place.radius_mm**2))
            points = points - away * (VENTRICLE_SWELLING * atrophy * nearness)
    return points
