"""A simulated longitudinal cohort of small brains, as the files that huang2017 reads."""

import nibabel as nib
import numpy as np
import pandas as pd
import yaml
from alzflow.evaluation.tasks import Task
from alzflow.features.intensity import write_intensity
from alzflow.imaging.longitudinal.stored import write_volume
from alzflow.imaging.volume import Volume
from alzflow.layout import workflow_root
from alzflow.papers.huang2017.entry import PAPER
from alzflow.papers.sample import load_sample
from alzflow.tsv import write_tsv

CONVERSION = Task(("MCIc", "MCIs"))
MONTHS = (0, 6, 12, 24, 36, 48)
AFFINE = nib.affines.from_matvec(np.eye(3) * 12.0, [-54, -78, -42])
MM = nib.affines.apply_affine(AFFINE, np.moveaxis(np.indices((10, 11, 9)), 0, -1))
BRAIN = Volume(np.linalg.norm(MM - (0, -18, 6), axis=-1) < 52, AFFINE)
ATROPHY = np.linalg.norm(MM - (-24, -18, -12), axis=-1) < 19


def paper_file(suffix="yaml"):
    path = workflow_root() / "config" / "papers" / f"huang2017.{suffix}"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def few_settings(**changes):
    sweeps = {"t_s": [0.65, 0.8], "t_h": [0.5, 0.85], "w": [1, 3, 5]}
    published = paper_file()["published"] | {"folds": 4, "inner_folds": 2}
    return paper_file() | {"sweeps": sweeps, "inner_folds": 2, "published": published} | changes


def courses(conversions, months=MONTHS):
    """A visit table. Each entry of `conversions` is a month of dementia, or None."""
    return pd.DataFrame(
        {
            "participant": f"p{number:03}",
            "month": month,
            "diagnosis": "AD" if converts and month >= converts else "MCI",
            "age": 70 + number % 9 + month / 12,
            "sex": "FM"[number % 3 == 0],
            "field_strength": 1.5,
        }
        for number, converts in enumerate(conversions)
        for month in months
    )


def brains(visits, loss, seed=0):
    """By participant and month. `loss(participant, month)` darkens the place of atrophy."""
    random = np.random.default_rng(seed)
    own = {name: random.normal(55, 6, BRAIN.shape) for name in visits["participant"].unique()}
    return {
        (name, month): own[name] + random.normal(0, 1, BRAIN.shape) - ATROPHY * loss(name, month)
        for name, month in zip(visits["participant"], visits["month"], strict=True)
    }


def write_cohort(folder, visits, scans, mask=BRAIN):
    """Returns the visits and blocks of `load_sample`."""
    (folder / "resources" / "template").mkdir(parents=True)
    mask.like(mask.data.astype(np.uint8)).save(folder / "mask.nii.gz")
    mask.like(mask.data * np.float32(60)).save(folder / "resources/template/t1_1mm.nii.gz")
    volumes = {scan: folder / "{}_{}.nii".format(*scan) for scan in scans}
    for scan, values in scans.items():
        write_volume(volumes[scan], mask.like(np.clip(values, 0, 100) * mask.data))
    write_intensity(volumes, folder / "mask.nii.gz", folder / "intensity.npy")
    write_tsv(visits, folder / "visits.tsv")
    return folder / "visits.tsv", {"intensity": folder / "intensity.npy"}


def sample_of(files, protocol, settings, task=CONVERSION):
    return load_sample(task, *files, ["field_strength"], PAPER.admission(settings, protocol))
