"""A small simulated cohort with grey-matter maps, as the feature files that a paper reads."""

import nibabel as nib
import numpy as np
import pandas as pd
import yaml
from alzflow.features.vbm import write_vbm_matrix
from alzflow.layout import workflow_root
from alzflow.tsv import write_tsv

FIELD_MM = np.array([108, 120, 108])
ATROPHY_MM = np.array([-27, -21, -15])


def paper_file(suffix="yaml"):
    path = workflow_root() / "config" / "papers" / f"xiao2017.{suffix}"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def write_cohort(folder, groups, effect=1.0, seed=0, n_texture=12, voxel_mm=6):
    """`groups` maps diagnoses to sizes, the most atrophied first. Returns visits and blocks."""
    rng = np.random.default_rng(seed)
    shape = tuple(np.round(FIELD_MM / voxel_mm).astype(int))
    affine = nib.affines.from_matvec(np.eye(3) * voxel_mm, [-51, -75, -45])
    noise = 0.2 * (6 / voxel_mm) ** 1.5  # the same on any grid, once smoothed
    mm = nib.affines.apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1))
    grey = 0.6 * (np.linalg.norm(mm - (0, -18, 6), axis=-1) < 52)
    atrophy = np.exp(-np.square(mm - ATROPHY_MM).sum(axis=-1) / (2 * 9**2))
    atlas = np.where(mm[..., 0] < 0, 1, 2) * (grey > 0)

    def save(values, name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        nib.Nifti1Image(values.astype(np.float32), affine).to_filename(folder / name)
        return folder / name

    save(grey, "resources/template/t1_1mm.nii.gz")
    save(atlas, "resources/atlases/neuromorphometrics.nii.gz")
    regions = pd.DataFrame({"index": [1, 2], "name": ["Left half", "Right half"], "tissue": "GM"})
    write_tsv(regions, folder / "resources/atlases/neuromorphometrics.tsv")

    diagnoses = np.repeat(list(groups), list(groups.values()))
    severity = np.repeat(np.linspace(effect, 0, len(groups)), list(groups.values()))
    n = len(diagnoses)
    people = pd.DataFrame({"participant": [f"p{i:03}" for i in rng.permutation(n)], "month": 0})
    visits = people.assign(
        diagnosis=diagnoses,
        age=rng.normal(75, 5, n),
        sex=np.resize(["F", "M"], n),
        icv=rng.normal(1500, 100, n),
    )
    texture = rng.normal(size=(n, n_texture))
    texture[:, :2] += severity[:, None]
    maps = {
        name: save(grey * (1 - 0.5 * worse * atrophy + rng.normal(0, noise, shape)), f"{name}.nii")
        for name, worse in zip(people["participant"], severity, strict=True)
    }
    blocks = {"texture": folder / "texture.tsv", "vbm": folder / "vbm.npy"}
    write_tsv(visits, folder / "visits.tsv")
    write_tsv(people.join(pd.DataFrame(texture).add_prefix("t")), blocks["texture"])
    write_vbm_matrix(maps, save(grey, "grey.nii"), 8, blocks["vbm"])
    return folder / "visits.tsv", blocks
