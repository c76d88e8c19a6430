"""Real studies, run by the command. They stay in build/, so a rerun redoes only what changed."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from altered_heads import write_altered_heads
from alzflow.files import read_json
from alzflow.imaging.outputs import ScanFiles
from alzflow.tsv import read_tsv
from in_process import prepare

STUDIES = Path(__file__).resolve().parents[2] / "build" / "validation"
ALZFLOW = Path(sys.executable).with_name("alzflow")
# The OASIS heads are stored at the template's size.
LIFE_SIZE = 0.91


@dataclass
class Results:
    folder: Path

    def files(self, participant):
        anat = self.folder / "derivatives" / f"sub-{participant}" / "ses-M000" / "anat"
        return ScanFiles(anat / f"sub-{participant}_ses-M000")

    def status(self, participant):
        return read_json(self.files(participant).status)

    def labels(self, participant, atlas="neuromorphometrics"):
        return nib.load(self.files(participant).dseg(atlas)).get_fdata()

    def regional(self, atlas="neuromorphometrics"):
        table = read_tsv(self.folder / "features" / f"gm_{atlas}.tsv")
        return table.set_index("participant").drop(columns="month")

    def hippocampi(self):
        return self.regional()[["Left_Hippocampus", "Right_Hippocampus"]].sum(axis=1)


def run_study(name, sheet, *targets, settings=""):
    study = STUDIES / name
    config = study / "config.yaml"
    config.unlink(missing_ok=True)
    subprocess.run([ALZFLOW, "init", study, "--sheet", sheet], check=True)
    config.write_text(config.read_text() + settings)
    subprocess.run([ALZFLOW, "run", study, *targets], check=True)
    return Results(study / "results")


def run_scans(name, scans, settings=""):
    sheet = STUDIES / f"{name}.csv"
    STUDIES.mkdir(parents=True, exist_ok=True)
    rows = {"participant": list(scans), "diagnosis": "control", "t1": list(scans.values())}
    pd.DataFrame(rows).to_csv(sheet, index=False)
    return run_study(name, sheet, "features", settings=settings)


@pytest.fixture(scope="session")
def ixi(shared_data):
    return run_study("ixi", shared_data / "ixi" / "cohort.csv", "xiao2017", "report", "features")


@pytest.fixture(scope="session")
def miccai(shared_data):
    scans = sorted((shared_data / "miccai2012" / "t1").glob("*.nii.gz"))
    settings = f"\natlases: [brainnetome, desikan]\natlas_dir: {shared_data / 'brainnetome'}\n"
    return run_scans("miccai", {scan.name.split(".")[0]: scan for scan in scans}, settings)


@pytest.fixture(scope="session")
def altered_heads(shared_data):
    return write_altered_heads(shared_data, STUDIES / "heads")


@pytest.fixture(scope="session")
def altered(altered_heads):
    return run_scans("altered", altered_heads.scans)


@pytest.fixture(scope="session")
def resources(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("resources"))


@pytest.fixture(scope="session")
def hard_heads(shared_data):
    folder, copies = shared_data / "hard-heads", STUDIES / "life-size"
    copies.mkdir(parents=True, exist_ok=True)
    scans = {name: folder / f"siemens-{name}" / "t1.dcm" for name in ("raw", "normalised")}
    for name in ("0260", "0139", "0143", "0198"):
        scans[f"oasis{name}"] = folder / f"OAS1_{name}.nii.gz"
    for name in ("0260", "0139", "0143"):
        stored = nib.load(scans[f"oasis{name}"])
        scans[f"life{name}"] = copies / f"{name}.nii"
        smaller = np.diag([LIFE_SIZE] * 3 + [1]) @ stored.affine
        nib.Nifti1Image(stored.get_fdata(dtype="f4"), smaller).to_filename(scans[f"life{name}"])
    return run_scans("hard", scans)
