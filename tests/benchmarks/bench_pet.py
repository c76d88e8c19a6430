"""PET onto T1: our registration beside NiftyReg's reg_aladin. One thread each, start-up included.

reg_aladin reads the T1. We read the tissue maps that every study has made from it anyway.
"""

import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from alzflow.imaging.atlas_catalogue import BUILT_IN
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.volume import Volume
from peers import DATA, ROOT, niftyreg, on_one_thread, python, skip_without_data

sys.path.insert(0, str(ROOT / "tests"))
from pet_samples import error_mm, painted, rigid, scanned

TARGET_RATIO = 5
# Degrees and millimetres.
MOVES = ((10, 50), (20, 100))

TEMPLATE = """
from alzflow.steps import template
template.run(Path("template"), Path("description.json"))
"""
T1 = """
from alzflow.steps import t1
t1.run([Path("t1.nii")], Path("template"), settings["imaging"], Path("t1"))
"""
REGISTRATION = """
import numpy as np
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet import anatomy, frames, reading, registration
pet = frames.average(reading.read_frames(Path("pet.nii")).volumes).image
found = registration.register(pet, 6, anatomy.Anatomy.load(ScanFiles(Path("t1"))), True)
np.savetxt("ours.txt", found.matrix)
"""
WHOLE_JOB = """
from alzflow.steps import pet
pet.run([Path("pet.nii")], ["unstated"], Path("t1"), Path("template"), settings["pet"], Path("pet"))
"""


def register(scan, folder, peer):
    """Each program's seconds, and its matrix from the PET's points to the T1's."""
    scan.save(folder / "pet.nii")
    ours = python(REGISTRATION, folder).cpu_seconds
    files = ["-ref", "t1.nii", "-flo", "pet.nii", "-aff", "peer.txt", "-res", "peer.nii"]
    theirs = on_one_thread(folder, peer, *files, "-rigOnly", "-omp", "1").cpu_seconds
    matrices = [np.linalg.inv(np.loadtxt(folder / f"{name}.txt")) for name in ("ours", "peer")]
    return [ours, theirs], matrices


def compare(title, head, activity, folder, peer, aligned):
    """Unless the PET is `aligned` to the head, each program's truth is its own unmoved fit."""
    head.save(folder / "t1.nii")
    python(T1, folder)
    mask = Volume.load(ScanFiles(folder / "t1").brain_mask)
    brain, random = mask.like(mask.data > 0).points(), np.random.default_rng(0)
    still = [np.eye(4)] * 2 if aligned else register(activity, folder, peer)[1]
    seconds, errors = [], []
    for degrees, mm in MOVES:
        move = rigid(random, degrees, mm)
        times, found = register(scanned(activity, move, random), folder, peer)
        seconds.append(times)
        errors.append(
            [
                error_mm(matrix, move @ np.linalg.inv(truth), brain).mean()
                for matrix, truth in zip(found, still, strict=True)
            ]
        )
    (ours, theirs), (our_error, their_error) = np.mean(seconds, 0), np.mean(errors, 0)
    print(f"{title}: {theirs / ours:.1f} times less CPU time (target {TARGET_RATIO})")
    print(f"  alzflow    {ours:6.1f} s, mean error {our_error:.2f} mm")
    print(f"  reg_aladin {theirs:6.1f} s, mean error {their_error:.2f} mm")
    print(f"  our whole job, with its picture: {python(WHOLE_JOB, folder).cpu_seconds:.1f} s")
    return theirs >= TARGET_RATIO * ours and our_error <= their_error


def read(name):
    """Without the empty margins of FreeSurfer's cube, which would slow the peer."""
    image = nib.load(DATA / name)
    volume = Volume(np.asarray(image.dataobj, np.float32), image.affine)
    return volume.cropped(volume.box())


def main():
    skip_without_data()
    peer = niftyreg("reg_aladin")
    mni = read("brainnetome/tpl-MNI152NLin6Asym_res-02_T1w.nii.gz")
    fdg = read("fdg-template/TEMPLATE_FDGPET_100.nii")
    head = read("freesurfer/aomic-0001/mri/orig.mgz")
    labels = read("freesurfer/aomic-0001/mri/aparc+aseg.mgz").resampled(head, order=0)
    labels, desikan = labels.like(labels.data.astype(int)), BUILT_IN["desikan"]
    activity = painted(labels, head, desikan.white, desikan.fluid, np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python(TEMPLATE, folder)
        met = [
            compare("The FDG template on the 2 mm MNI head", mni, fdg, folder, peer, False),
            compare("Painted PET on a raw 1 mm head", head, activity, folder, peer, True),
        ]
    if not all(met):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
