"""Whether a scan has a skull, and the volume inside it."""

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.volume import Volume

# Rays leave this point of the template through the cranial vault.
CENTRE_MM = (0, -20, 10)
SPHERE_RAYS = 3000
STEP_MM = 0.5
LONGEST_RAY_MM = 120
BEYOND_BRAIN_MM = 20
# From the inner face of the skull to the first bright layer, which is marrow or scalp.
BONE_MM = 4.5
GAP_MM = (-2, 12)
# A scalp, as a fraction of white matter's intensity, is at least this bright.
SCALP_LEVEL = 0.15


def intracranial_volume(aligned: Volume, outline: Volume, scale: float) -> float | None:
    """The volume in ml, or None if the skull has been stripped.

    `aligned` is the head and `outline` the brain's, from 0 to 1, both in the template's pose,
    where one mm³ is `scale` mm³ of the head. The outline alone would shrink with the brain, so
    the gap between it and the vault is added.
    """
    directions = _vault_directions()

    def along(volume: Volume, radii: NDArray) -> NDArray:
        points = np.reshape(CENTRE_MM, (3, 1, 1)) + directions[:, :, None] * radii
        return volume.sample(points.reshape(3, -1)).reshape(directions.shape[1], -1)

    brain_radius = along(outline, np.arange(0, LONGEST_RAY_MM, STEP_MM)).sum(axis=1) * STEP_MM
    profiles = along(aligned, brain_radius[:, None] + np.arange(0, BEYOND_BRAIN_MM, STEP_MM))
    if np.median(profiles[:, int(BONE_MM / STEP_MM) :].max(axis=1)) < SCALP_LEVEL:
        return None

    rise = profiles - np.minimum.accumulate(profiles, axis=1)
    first_bright = (rise >= rise.max(axis=1, keepdims=True) / 2).argmax(axis=1) * STEP_MM
    gap = np.clip(first_bright - BONE_MM / np.cbrt(scale), *GAP_MM)
    shell_mm3 = 4 * np.pi / 3 * np.sum((brain_radius + gap) ** 3 - brain_radius**3) / SPHERE_RAYS
    return float(outline.total_ml + shell_mm3 / 1000) * scale


def _vault_directions() -> NDArray:
    """Unit vectors spread evenly over the vault, along a golden spiral."""
    height = 1 - 2 * (np.arange(SPHERE_RAYS) + 0.5) / SPHERE_RAYS
    angle = np.pi * (3 - np.sqrt(5)) * np.arange(SPHERE_RAYS)
    width = np.sqrt(1 - height**2)
    directions = np.array([width * np.cos(angle), width * np.sin(angle), height])
    return directions[:, is_vault(directions)]


def is_vault(directions: NDArray) -> NDArray:
    """Which directions from the brain's centre miss the skull's base and the orbits."""
    _, forward, height = directions / np.maximum(np.linalg.norm(directions, axis=0), 1e-6)
    return (height > 0) | ((height > -0.5) & (forward < 0.3))
