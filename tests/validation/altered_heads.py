"""Real heads, stored in other ways or changed by a known amount."""

import tarfile
from dataclasses import dataclass

import nibabel as nib
import numpy as np
from deformations import shrink, tilt
from nibabel.affines import from_matvec
from nibabel.eulerangles import euler2mat
from scipy import ndimage

AOMIC = "freesurfer/aomic-0001/mri"
FREESURFER_HIPPOCAMPI = (17, 53)
OLDEST_IXI = "IXI448"
IXI_VENTRICLES = (4, 49, 50, 51, 52)


@dataclass
class Heads:
    scans: dict
    # The share of its volume that the hippocampus really lost.
    losses: dict


def write_altered_heads(shared_data, folder):
    stored = nib.load(shared_data / AOMIC / "orig.mgz")
    head = nib.as_closest_canonical(nib.Nifti1Image(stored.get_fdata(dtype="f4"), stored.affine))
    data, affine = head.get_fdata(dtype="f4"), head.affine
    labels = nib.as_closest_canonical(nib.load(shared_data / AOMIC / "aparc+aseg.mgz"))
    hippocampi = np.isin(labels.get_fdata(), FREESURFER_HIPPOCAMPI)

    nod = from_matvec(euler2mat(x=np.radians(25)))
    images = {
        "flipped": head.as_reoriented([[0, -1], [1, 1], [2, 1]]),
        "permuted": head.as_reoriented([[2, 1], [0, -1], [1, 1]]),
        "moved": nib.Nifti1Image(data, from_matvec(np.eye(3), (60, -60, 53)) @ affine),
        "oblique": nib.Nifti1Image(data, nod @ affine),
        "nodding": nib.Nifti1Image(tilt(data, (1, 1, 1), "x", 25), affine),
        "leaning": nib.Nifti1Image(tilt(data, (1, 1, 1), "y", 25), affine),
        "atrophied": severe_atrophy(shared_data),
    }
    losses = {}
    for percent in (10, 20):
        shrunk, losses[f"shrunk{percent}"] = shrink(data, hippocampi, percent / 100)
        images[f"shrunk{percent}"] = nib.Nifti1Image(shrunk, affine)

    folder.mkdir(parents=True, exist_ok=True)
    scans = {"aomic": shared_data / AOMIC / "orig.mgz", "melon": folder / "melon"}
    for name, image in images.items():
        scans[name] = folder / f"{name}.nii.gz"
        image.to_filename(scans[name])
    with tarfile.open(shared_data / "dicom" / "ge-ir-spgr-melon.tar.gz") as archive:
        archive.extractall(scans["melon"], filter="data")
    return Heads(scans, losses)


def severe_atrophy(shared_data):
    """The oldest head, with ventricles 4 mm wider all round and the outer cortex mostly gone."""
    image = nib.load(shared_data / "ixi" / "t1" / f"{OLDEST_IXI}.nii.gz")
    data = image.get_fdata(dtype="f4")
    labels = nib.load(shared_data / "ixi" / "labels" / f"{OLDEST_IXI}.nii.gz").get_fdata()
    ventricles = np.isin(labels, IXI_VENTRICLES)
    fluid = np.median(data[ndimage.binary_erosion(ventricles)])
    solid = (labels > 0) & (data > 1.45 * fluid)
    widened = ndimage.gaussian_filter(1.0 * ndimage.binary_dilation(ventricles, iterations=2), 0.5)
    lost = np.maximum(widened, 0.8 * (solid & ~ndimage.binary_erosion(solid)))
    return nib.Nifti1Image((data * (1 - lost) + fluid * lost).astype("f4"), image.affine)
