"""The two deformable engines inside our chain, against manual labels. One thread each."""

import tempfile
from pathlib import Path

import nibabel as nib
from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.imaging.outputs import ScanFiles
from bench_t1 import OURS, PREPARE
from peers import MICCAI, python, regional_dice, skip_without_data

# A young brain and an old one.
SCANS = ("1000", "1119")


def main():
    skip_without_data()
    with tempfile.TemporaryDirectory() as folder:
        python(PREPARE, folder)
        for scan in SCANS:
            manual = nib.load(MICCAI / "labels" / f"{scan}.nii.gz").get_fdata()
            head = f"head = Path({str(MICCAI / 't1' / f'{scan}.nii.gz')!r})\n"
            for engine in ("greedy", "syn"):
                choice = f"settings['imaging']['engine'] = {engine!r}"
                seconds = python(head + choice + OURS["chain"], folder).cpu_seconds
                python(OURS["regions"], folder)
                found = nib.load(ScanFiles(Path(folder, "scan")).dseg(ANATOMY)).get_fdata()
                dice = regional_dice(found, manual)
                print(f"{scan} {engine:7}{seconds:5.0f} s of CPU, mean Dice {dice:.3f}", flush=True)


if __name__ == "__main__":
    main()
