"""What the imaging benchmarks share: the open data, the peers, and running on one thread."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from children import measure

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"
HEAD = DATA / "freesurfer/aomic-0001/mri/orig.mgz"
MICCAI = DATA / "miccai2012"
THREADS = ("ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
SMALLEST_REGION = 300


def skip_without_data():
    if not DATA.exists():
        print("Skipped: needs the open data sets in ../shared/data")
        sys.exit()


def niftyreg(program):
    places = os.pathsep.join([os.environ["PATH"], str(ROOT / "build" / "niftyreg" / "bin")])
    return shutil.which(program, path=places) or sys.exit(
        f"{program} was not found. Put it on PATH, or run: "
        "micromamba create -y -p build/niftyreg -c conda-forge niftyreg"
    )


def on_one_thread(folder, *command):
    environment = os.environ | dict.fromkeys(THREADS, "1") | {"TMPDIR": str(folder)}
    return measure(*command, cwd=folder, env=environment)


def python(code, folder):
    """The cost of a new process, imports included. It has the default `settings`, as a job does."""
    from alzflow.settings.load import load_settings

    settings = {key: load_settings([])[key] for key in ("imaging", "texture", "pet")}
    start = f"from pathlib import Path\nsettings = {settings!r}\nhead = Path({str(HEAD)!r})\n"
    return on_one_thread(folder, sys.executable, "-c", start + code)


def regional_dice(found, manual):
    """The mean over the manual labels of more than SMALLEST_REGION voxels."""
    found, manual = (np.asarray(labels).astype(int).ravel() for labels in (found, manual))
    ours, theirs, both = (
        np.bincount(labels, minlength=256)[1:]
        for labels in (found, manual, manual[found == manual])
    )
    large = theirs > SMALLEST_REGION
    return np.mean(2 * both[large] / (ours + theirs)[large])
