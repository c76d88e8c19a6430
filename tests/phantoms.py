"""Simulated heads: the template's brain, deformed, inside a skull and a scalp."""

from functools import cache

import nibabel as nib
import numpy as np
from alzflow.imaging.atlas_catalogue import packaged_file
from scipy import ndimage
from scipy.spatial.transform import Rotation

HIPPOCAMPI_MM = np.array([(-27, -22, -15), (27, -22, -15)])
VENTRICLES_MM = np.array([(-12, -8, 20), (12, -8, 20), (-24, -40, 14), (24, -40, 14)])
BRAIN_CENTRE_MM = np.array([0, -20, 10])
FIELD_OF_VIEW_MM = np.array([186, 228, 198])


@cache
def _template():
    path = packaged_file(
        "nilearn", "datasets/data/mni_icbm152_t1_tal_nlin_sym_09a_converted.nii.gz"
    )
    image = nib.load(path)
    brain = np.pad(image.get_fdata(dtype=np.float32), 16)
    brain = ndimage.gaussian_filter(brain / np.percentile(brain[brain > 0], 85), 0.5)[::2, ::2, ::2]
    outside_mm = ndimage.distance_transform_edt(brain < 0.15, sampling=2)
    return brain, outside_mm, image.affine[:3, 3] - 16


def _pushed(points, centres, width_mm, strength):
    """Sampling further from a centre shrinks what lies around it; nearer, swells it."""
    for centre in centres:
        away = points - centre
        points = points + strength * away * np.exp(
            -(away**2).sum(-1, keepdims=True) / 2 / width_mm**2
        )
    return points


def head(seed, atrophy=0.0, voxel_mm=3.0, stripped=False, brain_scale=1.0):
    """`atrophy` from 0 to 1 shrinks the hippocampi and swells the ventricles.

    `brain_scale` shrinks the whole brain inside the same skull.
    """
    random = np.random.default_rng(seed)
    shape = (FIELD_OF_VIEW_MM / voxel_mm).astype(int)
    affine = nib.affines.from_matvec(np.eye(3) * voxel_mm, -FIELD_OF_VIEW_MM / 2)
    world = nib.affines.apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1))
    turn = Rotation.from_rotvec(random.normal(0, 3, 3), degrees=True).as_matrix()
    points = world @ turn * random.uniform(1.06, 1.14, 3) + BRAIN_CENTRE_MM
    points += 1.5 * np.sin(points[..., [1, 2, 0]] / 14 + random.uniform(0, 6, 3))
    inner = (points - BRAIN_CENTRE_MM) / brain_scale + BRAIN_CENTRE_MM
    inner = _pushed(
        _pushed(inner, HIPPOCAMPI_MM, 10, 0.3 * atrophy), VENTRICLES_MM, 16, -0.45 * atrophy
    )

    brain, outside_mm, corner = _template()

    def at(volume, where):
        return ndimage.map_coordinates(
            volume, np.moveaxis(where - corner, -1, 0) / 2, order=1, mode="nearest"
        )

    data = at(brain, inner)
    if stripped:
        body = data > 0.15
    else:
        layers = np.interp(
            at(outside_mm, points), [1, 3, 5, 7, 11, 13], [0.2, 0.05, 0.05, 0.9, 0.9, 0]
        )
        data, body = np.maximum(data, layers), True
    data = data * (1 + world @ random.normal(0, 0.0006, 3)) + random.normal(0, 0.015, shape)
    return nib.Nifti1Image((np.abs(data) * body * 500).astype(np.int16), affine)


def write_head(path, seed, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    head(seed, **options).to_filename(path)
