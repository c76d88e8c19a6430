"""Programs that take FreeSurfer's and FastSurfer's command lines, and write made-up stats files."""

import argparse
import json
import os
import sys
from pathlib import Path

import nibabel as nib
import numpy as np
from alzflow.cohort.regions import DESIKAN, VOLUME


def install(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("recon-all", "run_fastsurfer.sh"):
        (folder / name).write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
        (folder / name).chmod(0o755)
    return folder


def write_stats(path, version, column, values):
    lines = [f"# {version}", f"# NRows {len(values)}", f"# ColHeaders StructName {column}"]
    path.write_text("\n".join(lines + [f"{name} {value}" for name, value in values.items()]) + "\n")


def main():
    fast = sys.argv[0].endswith(".sh")
    parser = argparse.ArgumentParser(allow_abbrev=False)
    flags = ("--t1", "--sid", "--sd", "--threads") if fast else ("-i", "-s", "-sd", "-openmp")
    for flag, name in zip(flags, ("t1", "subject", "subjects", "threads"), strict=True):
        parser.add_argument(flag, dest=name, required=True)
    if not fast:
        parser.add_argument("-all", action="store_true", required=True)
        parser.add_argument("-cw256", action="store_true")
    given, _ = parser.parse_known_args()

    subject = Path(given.subjects) / given.subject
    if subject.exists() or not Path(given.t1).is_absolute() or " " in given.t1 + given.subjects:
        sys.exit("ERROR: the subject exists, or a path is relative or has a space")
    image = nib.load(given.t1)
    (subject / "stats").mkdir(parents=True)
    (subject / "arguments.json").write_text(json.dumps(sys.argv[1:]))
    nib.save(image, subject / "input.nii.gz")
    if not (fast or given.cw256) and max(np.multiply(image.shape, image.header.get_zooms())) > 256:
        sys.exit("ERROR! FOV > 256")
    if "STAND_IN_FAILS" in os.environ:
        sys.exit("ERROR: no licence")

    release = os.environ.get("STAND_IN_VERSION", "2.3" if fast else "7.4")
    version = f"{'FastSurfer_version' if fast else 'cvs_version'} {release}.1"
    level = float(image.get_fdata().mean())
    write_stats(subject / "stats/aseg.stats", version, "Volume_mm3", dict.fromkeys(VOLUME, level))
    for side in ("lh", "rh"):
        name = f"{side}.aparc.DKTatlas.mapped.stats" if fast else f"{side}.aparc.stats"
        write_stats(subject / "stats" / name, version, "ThickAvg", dict.fromkeys(DESIKAN, level))


if __name__ == "__main__":
    main()
