"""A real head as another scanner, another pose and more atrophy would have shown it.

Only SciPy makes the changes. The unaltered head's own maps say where to paint, and go through the
same changes to give the volumes that were planted.
"""

from dataclasses import dataclass

import nibabel as nib
import numpy as np
from deformations import outflow
from nibabel.affines import from_matvec
from scipy import ndimage
from scipy.spatial.transform import Rotation

HIPPOCAMPI = (47, 48)
LATERAL_VENTRICLES = (51, 52)
FIELDS = ("bowl", "slope", "coils")
# What the most atrophy does.
BRAIN_SHRINKS, HIPPOCAMPI_SHRINK, VENTRICLES_WIDEN_MM, CORTEX_RETREATS_MM = 0.05, 0.2, 5, 0.25


@dataclass(frozen=True)
class Draw:
    seed: int
    # The brightest place of the brain over the darkest, and the field's shape.
    bias: float = 1
    field: str = "bowl"
    atrophy: float = 0
    # The factor on every length of the head.
    size: float = 1
    pitch: float = 0
    roll: float = 0
    yaw: float = 0
    # How far the image reaches below the brain.
    neck_mm: float = 60
    defaced: bool = False
    # The margin that a skull stripping leaves, if there is one.
    stripped_mm: float | None = None
    # The standard deviation, as a share of white matter's intensity where the field is dim.
    noise: float = 0
    # The factor on each side of a voxel, beyond the head's own.
    voxels: tuple = (1, 1, 1)

    @classmethod
    def random(cls, seed, voxel_mm):
        random = np.random.default_rng(seed)
        return cls(
            seed,
            bias=random.uniform(1, 6),
            field=str(random.choice(FIELDS)),
            atrophy=random.uniform() * (random.uniform() < 0.6),
            size=random.uniform(0.85, 1.15),
            pitch=random.uniform(-25, 25),
            roll=random.uniform(-12, 12),
            yaw=random.uniform(-12, 12),
            neck_mm=random.choice([random.uniform(0, 20), random.uniform(20, 160)]),
            defaced=random.uniform() < 0.3,
            stripped_mm=random.uniform(0, 4) if random.uniform() < 0.2 else None,
            noise=random.uniform(0, 0.04),
            # A 2 mm head is about as coarse as a usable one can be.
            voxels=tuple(random.uniform(0.85, 1.15 if voxel_mm > 1.5 else 1.6, 3)),
        )


def _canonical(image):
    return nib.as_closest_canonical(image).get_fdata(dtype="f4")


class Head:
    """An unaltered scan with the chain's maps of it, in RAS order. Points are in its mm."""

    def __init__(self, image, files):
        self.data = _canonical(image)
        self.spacing = np.float32(nib.as_closest_canonical(image).header.get_zooms()[:3])
        self.brain = _canonical(nib.load(files.brain_mask)) > 0
        self.fluid, self.grey, self.white = (
            _canonical(nib.load(files.probseg(tissue))) for tissue in ("CSF", "GM", "WM")
        )
        labels = _canonical(nib.load(files.dseg("neuromorphometrics")))
        self.hippocampi = np.isin(labels, HIPPOCAMPI)
        self.ventricles = np.isin(labels, LATERAL_VENTRICLES)
        self.cortex = labels >= 100
        self.points = np.argwhere(self.brain)[::50].T * self.spacing[:, None]
        self.centre = self.points.mean(axis=1, keepdims=True)
        self.white_level = np.median(self.data[self.white > 0.9])
        self.fluid_level = np.percentile(self.data[self.ventricles], 25)

    def smoothed(self, data, sigma_mm):
        return ndimage.gaussian_filter(data, sigma_mm / self.spacing, output="f4")

    def distance_mm(self, mask):
        return ndimage.distance_transform_edt(~mask, self.spacing).astype("f4")

    def sample(self, data, points, order=1):
        return ndimage.map_coordinates(data, points / self.spacing[:, None], "f4", order)


def altered(head, draw):
    """The image, and the factors by which its grey matter and hippocampi really changed."""
    random = np.random.default_rng([draw.seed, 1])
    turn = Rotation.from_euler("xyz", [draw.pitch, draw.roll, draw.yaw], degrees=True).as_matrix()
    spacing = head.spacing * draw.size * draw.voxels
    # Points of the new image are in mm from the brain's centre.
    brain_points = draw.size * turn @ (head.points - head.centre)
    low = brain_points.min(axis=1) - [*random.uniform(18, 35, 2), draw.neck_mm + 3]
    high = brain_points.max(axis=1) + random.uniform(18, 35, 3)
    shape = tuple(((high - low) / spacing).astype(int) + 1)
    points = np.indices(shape, "f4").reshape(3, -1) * np.float32(spacing)[:, None]
    points += np.float32(low)[:, None]
    source = np.float32(turn.T / draw.size) @ points + np.float32(head.centre)

    data, brain, planted = _anatomy(head, draw, source)
    planted = {name: share * np.prod(draw.voxels) * draw.size**3 for name, share in planted.items()}
    field = coil_field(draw.field, points / draw.size, brain > 0.5, draw.bias, random)
    sigma = draw.noise * head.white_level * np.percentile(field[brain > 0.5], 10)
    real, imaginary = np.float32(sigma) * random.standard_normal((2, len(data)), "f4")
    data = np.hypot(np.maximum(data, 0) * field + real, imaginary)
    if draw.defaced:
        data[_is_face(head, source)] = 0
    data, brain = data.reshape(shape), brain.reshape(shape) > 0.5
    if draw.stripped_mm is not None:
        # The chain's mask has a rim of 2 mm.
        inside, outside = (ndimage.distance_transform_edt(one, spacing) for one in (brain, ~brain))
        data *= (
            outside - inside + np.where(brain, 0.5, -0.5) * spacing.mean() < draw.stripped_mm - 1
        )
    return nib.Nifti1Image(data, from_matvec(np.diag(spacing), low)), planted


def coil_field(kind, points, brain, span, random):
    """A smooth factor that spans `span` across the brain. `points` are from its centre."""
    if kind == "bowl":
        shape = np.log1p(2.5 * np.minimum((points**2).sum(axis=0) / 90**2, 1.5))
    elif kind == "slope":
        shape = np.clip(
            Rotation.random(rng=random).apply([1, 0, 0]).astype("f4") @ points, -120, 120
        )
    else:
        # Twelve loops of unequal gain on a helmet, combined by their sum of squares.
        loops = Rotation.random(12, rng=random).apply([1, 0, 0]) * [125, 145, 130]
        power = sum(
            np.float32(gain) / (1 + ((points - np.float32(loop)[:, None]) ** 2).sum(0) / 60**2) ** 3
            for loop, gain in zip(loops, random.uniform(0.5, 1, 12), strict=True)
        )
        shape = np.log(power)
    shape = (shape - shape[brain].min()) / np.ptp(shape[brain])
    return np.float32(span) ** np.clip(shape, -0.5, 1.6)


def _anatomy(head, draw, source):
    """The intensity and the brain mask at `source`, and the planted shares of voxels."""
    painted, grey = _painted(head, draw.atrophy)
    # Averaging over a larger voxel, by the Gaussian of the same variance.
    blur = np.sqrt(np.maximum(np.square(draw.voxels) - 1, 0) / 12)
    painted = ndimage.gaussian_filter(painted, blur)
    # The neck goes on below the image as its lowest slices do.
    neck = np.maximum(source, np.float32([[-np.inf], [-np.inf], [3]]))
    data = head.sample(painted, neck, order=3)
    skull = head.sample(head.smoothed(head.brain, 0.7), source)

    near = skull > 0
    inner = source[:, near]
    if draw.atrophy:
        inner = (inner - head.centre) / (1 - BRAIN_SHRINKS * draw.atrophy) + head.centre
        box = ndimage.find_objects(np.uint8(head.distance_mm(head.hippocampi) < 30))[0]
        push = np.zeros((3, *head.data.shape), "f4")
        push[:, *box] = outflow(head.hippocampi[box]) * HIPPOCAMPI_SHRINK * draw.atrophy
        inner = inner + [head.sample(axis, inner) for axis in push] * head.spacing[:, None]
        brain = head.sample(head.smoothed(head.brain, 0.7), inner)
        around = data[near] + skull[near] * (head.fluid_level - data[near])
        data[near] = around + brain * (head.sample(painted, inner, order=3) - around)
        skull[near] = brain
    planted = {
        "gm": head.sample(grey, inner).sum() / head.grey.sum(),
        "hippocampi": head.sample(grey * head.hippocampi, inner).sum()
        / head.grey[head.hippocampi].sum(),
    }
    return data, skull, planted


def _painted(head, atrophy):
    """The head and its grey matter, with fluid in place of the ventricles' walls and of cortex."""
    if not atrophy:
        return head.data, head.grey
    reach = VENTRICLES_WIDEN_MM * atrophy - head.distance_mm(head.ventricles)
    wall = np.clip(reach / head.spacing.mean() + 1, 0, 1) * head.white
    # A real ventricle pushes the caudate and the hippocampus along, and leaves no island of them.
    wall *= np.clip((head.distance_mm(head.grey > 0.5) - 3) / 3, 0, 1)
    slope = np.linalg.norm(np.gradient(head.fluid + ~head.brain, *head.spacing), axis=0)
    cortex = np.minimum(CORTEX_RETREATS_MM * atrophy * slope, head.grey)
    cortex *= ndimage.binary_dilation(head.cortex)
    # Each tissue's intensity follows the scan's own shading.
    white, grey = (
        head.smoothed(head.data * pure, 10) / (head.smoothed(pure, 10) + 1e-9)
        for pure in (head.white > 0.9, head.grey > 0.9)
    )
    lost = wall * (white - head.fluid_level) + cortex * (grey - head.fluid_level)
    return np.maximum(head.data - lost, 0), head.grey - cortex


def _is_face(head, source):
    """Beyond a plane that slopes down and back, 6 mm clear of the brain."""
    normal = np.float32([0, 0.75, -0.66])
    return normal @ source > (normal @ head.points).max() + 6


def shaded(image, brain, kind):
    """The image, on its own grid, under a field that spans 6-fold across the brain."""
    points = image.affine[:3, :3] @ np.indices(image.shape).reshape(3, -1)
    points -= points[:, brain.ravel()].mean(axis=1, keepdims=True)
    field = coil_field(kind, points, brain.ravel(), 6, np.random.default_rng(0))
    return nib.Nifti1Image(np.float32(image.get_fdata() * field.reshape(image.shape)), image.affine)
