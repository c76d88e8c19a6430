"""One person's brain onto another's, beside ANTsPy and NiftyReg at their defaults.

Each program starts from the stored images, on one thread, and carries the manual labels across by
their nearest voxel. Ours is the T1 chain's registration, with a scan in the template's place.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
from peers import MICCAI, niftyreg, on_one_thread, python, regional_dice, skip_without_data

# Moving and fixed: two young pairs, an old one, and young onto old.
PAIRS = (("1001", "1000"), ("1002", "1000"), ("1125", "1122"), ("1018", "1119"))
ABOVE_ANTS, BELOW_NIFTYREG, TIMES_QUICKER = 0.05, 0.015, 6

OURS = """
from alzflow.imaging.chain import register
from alzflow.imaging.engines import Engine
from alzflow.imaging.reading import read_scan
from alzflow.imaging.reference import Reference
from alzflow.imaging.upright import as_stored, turn_upright
from alzflow.imaging.volume import Volume
stored = read_scan(Path("fixed.nii.gz"))
fixed, moving = turn_upright(stored), turn_upright(read_scan(Path("moving.nii.gz")))
imaging = settings["imaging"]
engine = Engine(imaging["engine"], imaging["seed"])
matrix, *_, warp = register(fixed, Reference.from_brain(moving), engine, imaging["resolution_mm"])
brain = fixed.like(fixed.data > 0)
labels = turn_upright(Volume.load(Path("labels.nii.gz")))
carried = brain.filled(labels.nearest(warp.apply(brain.moved(matrix).points())))
as_stored(carried.data, stored).save(Path("carried.nii.gz"))
"""
ANTS = """
import ants
fixed, moving, labels = (ants.image_read(f"{n}.nii.gz") for n in ("fixed", "moving", "labels"))
found = ants.registration(fixed, moving, "SyN", outprefix="./ants")["fwdtransforms"]
ants.apply_transforms(fixed, labels, found, "nearestNeighbor").to_filename("carried.nii.gz")
"""
NIFTYREG = (
    "reg_aladin -flo moving.nii.gz -aff affine.txt -res moved.nii",
    "reg_f3d -flo moving.nii.gz -aff affine.txt -cpp warp.nii -res moved.nii",
    "reg_resample -flo labels.nii.gz -trans warp.nii -inter 0 -res carried.nii.gz",
)


def with_niftyreg(folder):
    steps = (line.split() for line in NIFTYREG)
    return sum(
        on_one_thread(folder, niftyreg(name), "-ref", "fixed.nii.gz", *rest, "-omp", 1).cpu_seconds
        for name, *rest in steps
    )


PROGRAMS = {
    "alzflow": lambda folder: python(OURS, folder).cpu_seconds,
    "NiftyReg": with_niftyreg,
    "ANTsPy": lambda folder: python(ANTS, folder).cpu_seconds,
}


def trial(program, moving, fixed):
    """CPU seconds and Dice."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {"fixed": f"t1/{fixed}", "moving": f"t1/{moving}", "labels": f"labels/{moving}"}
        for role, source in files.items():
            shutil.copy(MICCAI / f"{source}.nii.gz", folder / f"{role}.nii.gz")
        seconds = PROGRAMS[program](folder)
        carried = nib.load(folder / "carried.nii.gz").get_fdata()
    manual = nib.load(MICCAI / "labels" / f"{fixed}.nii.gz").get_fdata()
    # Labels outside the fixed brain count against no program.
    inside = nib.load(MICCAI / "t1" / f"{fixed}.nii.gz").get_fdata() > 0
    dice = regional_dice(carried * inside, manual)
    print(f"{program:9}{moving} onto {fixed}{seconds:7.1f} s of CPU, Dice {dice:.3f}", flush=True)
    return seconds, dice


def main():
    skip_without_data()
    means = [np.mean([trial(program, *pair) for pair in PAIRS], axis=0) for program in PROGRAMS]
    (seconds, dice), (nifty_seconds, nifty_dice), (_, ants_dice) = means
    print(f"Dice above ANTsPy: {dice - ants_dice:.3f} (target {ABOVE_ANTS})")
    print(f"Dice below NiftyReg: {nifty_dice - dice:.3f} (limit {BELOW_NIFTYREG})")
    print(f"{nifty_seconds / seconds:.1f} times quicker than NiftyReg (target {TIMES_QUICKER})")
    if (
        dice - ants_dice < ABOVE_ANTS
        or nifty_dice - dice > BELOW_NIFTYREG
        or nifty_seconds < TIMES_QUICKER * seconds
    ):
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
