"""Simulated FreeSurfer measures and SNPs, as the feature files that a paper reads."""

import numpy as np
import pandas as pd
import yaml
from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.layout import workflow_root
from alzflow.tsv import write_tsv

PLANTED_REGIONS = ("Left-Hippocampus", "lh_entorhinal", "rh_precentral")
PLANTED_SNP = "rs0"


def paper_file(suffix="yaml"):
    path = workflow_root() / "config" / "papers" / f"sheng2022.{suffix}"
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def simulate(groups, effect=1.0, seed=0, n_snps=916):
    """`groups` maps diagnoses to sizes, the worst first. Returns visits, and blocks by name."""
    rng = np.random.default_rng(seed)
    severity = np.repeat(np.linspace(effect, 0, len(groups)), list(groups.values()))
    n = len(severity)
    people = pd.DataFrame({"participant": [f"p{i:04}" for i in rng.permutation(n)], "month": 0})
    visits = people.assign(
        diagnosis=np.repeat(list(groups), list(groups.values())),
        age=rng.normal(74, 6, n).round(1),
        sex=rng.choice(["F", "M"], n),
        handedness=rng.choice(["R", "L"], n, p=[0.85, 0.15]),
        education=rng.integers(10, 21, n),
        icv=rng.normal(1500, 120, n).round(),
    )
    names = [*THICKNESS, *VOLUME]
    ageing = (visits[["age"]].to_numpy() - 74) / 12
    regions = pd.DataFrame(rng.normal(size=(n, len(names))) - ageing, columns=names)
    regions[list(PLANTED_REGIONS)] -= 1.5 * severity[:, None]
    frequencies = np.tile(rng.uniform(0.03, 0.97, n_snps), (n, 1))
    frequencies[:, 0] = np.minimum(0.15 + 0.5 * severity, 0.9)
    snps = pd.DataFrame(rng.binomial(2, frequencies)).add_prefix("rs")
    blocks = {
        "snp": snps.mask(rng.random(snps.shape) < 0.005),
        "thickness": (2.5 + 0.15 * regions[list(THICKNESS)]).round(3),
        "volume": (4000 + 300 * regions[list(VOLUME)]).round(1),
    }
    return visits, {name: people.join(values) for name, values in blocks.items()}


def write_cohort(folder, groups, effect=1.0, seed=0, n_snps=916):
    """Returns the paths of the visits and the blocks. The last SNP is on the X chromosome."""
    visits, blocks = simulate(groups, effect, seed, n_snps)
    for name, table in {"visits": visits, **blocks}.items():
        write_tsv(table, folder / f"{name}.tsv")
    listing = [(f"rs{n}", f"GENE{n // 25}", "X" if n == n_snps - 1 else "1") for n in range(n_snps)]
    write_tsv(pd.DataFrame(listing, columns=["snp", "gene", "chromosome"]), folder / "snps.tsv")
    return folder / "visits.tsv", {name: folder / f"{name}.tsv" for name in blocks}
