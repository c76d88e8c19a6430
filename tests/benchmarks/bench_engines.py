"""The two deformable engines inside our chain, against manual labels. One thread each."""

import os
import tempfile
import time
from pathlib import Path

MICCAI = Path(__file__).resolve().parents[3] / "shared/data/miccai2012"
# A young brain and an old one.
SCANS = ("1000", "1119")
SMALLEST_REGION = 300


def main():
    if not MICCAI.exists():
        print("Skipped: needs the open data sets in ../shared/data")
        return
    os.environ.update(ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS="1", OPENBLAS_NUM_THREADS="1")
    import nibabel as nib
    import numpy as np
    from alzflow.imaging.atlas_catalogue import ANATOMY
    from alzflow.imaging.outputs import ScanFiles
    from alzflow.settings.load import load_settings
    from alzflow.steps import atlas, regional, t1, template

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        template.run(folder, folder / "description.json")
        atlas.run(ANATOMY, None, None, folder, folder)
        files = ScanFiles(folder / "scan")
        for scan in SCANS:
            manual = nib.load(MICCAI / "labels" / f"{scan}.nii.gz").get_fdata().astype(int).ravel()
            for engine in ("greedy", "syn"):
                settings = load_settings([])["imaging"] | {"engine": engine}
                start = time.process_time()
                t1.run([MICCAI / "t1" / f"{scan}.nii.gz"], folder, settings, files.prefix)
                seconds = time.process_time() - start
                regional.run(ANATOMY, files.prefix, folder)
                found = nib.load(files.dseg(ANATOMY)).get_fdata().astype(int).ravel()
                ours, theirs, both = (
                    np.bincount(labels, minlength=256)[1:]
                    for labels in (found, manual, manual[found == manual])
                )
                large = theirs > SMALLEST_REGION
                dice = np.mean(2 * both[large] / (ours + theirs)[large])
                print(f"Result: {scan} {engine:7}{seconds:5.0f} s of CPU, mean Dice {dice:.3f}")


if __name__ == "__main__":
    main()
