"""Single heads from the package's simulator."""

import nibabel as nib
import numpy as np
from alzflow.simulate import heads

HIPPOCAMPI_MM = np.array([(-27, -22, -15), (27, -22, -15)])


def head(seed, atrophy=0.0, voxel_mm=3.0, stripped=False, brain_scale=1.0):
    """`atrophy` from 0 to 1 wastes the medial temporal lobes and swells the ventricles.

    `brain_scale` shrinks the whole brain inside the same skull.
    """
    random = np.random.default_rng(seed)
    shape = heads.Head.draw(random)
    signal = heads.t1_signal(shape, random, atrophy, voxel_mm, stripped, brain_scale)
    data = heads.acquire(signal, random).data
    return nib.Nifti1Image(data * (signal.data > 0) if stripped else data, signal.affine)


def write_head(path, seed, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    head(seed, **options).to_filename(path)
