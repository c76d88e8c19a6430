"""The people of one task, and their baseline features."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from alzflow.cohort.index import Visit
from alzflow.evaluation.engine import Column
from alzflow.evaluation.tasks import Task
from alzflow.papers.baseline import as_visits, at_baseline, read_baseline
from alzflow.papers.selection import Admission, select
from alzflow.tsv import read_tsv

if TYPE_CHECKING:
    from alzflow.features.intensity import IntensityMatrix
    from alzflow.features.vbm import VbmMatrix

# The block of the covariates that come from visits.tsv, and the numbers that stand for its words.
VISITS = "visits"
CODES = {"sex": {"F": 0.0, "M": 1.0}, "handedness": {"R": 0.0, "A": 0.5, "L": 1.0}}
# Voxels stay on disk. A model is given each person's row among them.
VOXEL_BLOCKS = ("intensity", "vbm")
ROW = "row"


@dataclass(frozen=True)
class Sample:
    """`visits`, `labels` and each of `tables` have a row per participant, sorted by name.

    `snps` gives each SNP's `gene` and `chromosome`, where the block came from genotype files.
    """

    task: Task
    visits: pd.DataFrame
    labels: np.ndarray
    tables: dict[str, pd.DataFrame]
    vbm: "VbmMatrix | None"
    left_out: dict[str, str]
    histories: dict[str, list[Visit]] = field(default_factory=dict)
    intensity: "IntensityMatrix | None" = None
    snps: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def participants(self) -> np.ndarray:
        return self.visits.index.to_numpy(str)

    @property
    def counts(self) -> dict[str, int]:
        return {name: int((self.labels == name).sum()) for name in self.task.classes}

    @property
    def blocks(self) -> list[str]:
        return sorted([*self.tables, *(name for name in VOXEL_BLOCKS if getattr(self, name))])

    def columns(self, blocks: Sequence[str]) -> list[Column]:
        return [
            Column(block, feature)
            for block in blocks
            for feature in ([ROW] if block in VOXEL_BLOCKS else self.tables[block])
        ]

    def matrix(self, columns: Sequence[Column]) -> np.ndarray:
        """Raw values, of which nothing is learned from anyone else. Missing ones are NaN."""
        runs = groupby(columns, key=lambda column: column.block)
        return np.hstack([self._values(block, [c.feature for c in run]) for block, run in runs])

    def shuffled(self, seed: int) -> Self:
        """The same people with their labels permuted, so that there is nothing to find."""
        return replace(self, labels=np.random.default_rng(seed).permutation(self.labels))

    def _values(self, block: str, features: list[str]) -> np.ndarray:
        if block in VOXEL_BLOCKS:
            rows = pd.Index(getattr(self, block).participants).get_indexer(self.participants)
            return rows[:, None].astype(float)
        if block != VISITS:
            return self.tables[block][features].to_numpy(float)
        known = self.visits.reindex(columns=features)
        for name in CODES.keys() & features:
            known[name] = known[name].map(CODES[name])
        return known.to_numpy(float)


def load_sample(
    task: Task,
    visits: Path,
    blocks: Mapping[str, Path],
    confounds: Collection[str] = (),
    admission: Admission | None = None,
) -> Sample:
    """The people whom `selection.select` admits. One who lacks a block has NaN there."""
    vbm, intensity = _read_voxels(blocks)
    tables = {name: read_baseline(blocks[name]) for name in blocks if name not in VOXEL_BLOCKS}
    measured = {name: set(table.dropna(how="all").index) for name, table in tables.items()}
    for name, voxels in (("vbm", vbm), ("intensity", intensity)):
        if voxels:
            measured[name] = set(voxels.participants)
    every_visit = read_tsv(visits)
    chosen = select(task, as_visits(every_visit), measured, confounds, admission or Admission())
    people = list(chosen.labels)
    return Sample(
        task,
        at_baseline(every_visit).loc[people],
        np.array(list(chosen.labels.values()), str),
        {name: table.reindex(people) for name, table in tables.items()},
        vbm,
        chosen.left_out,
        chosen.histories,
        intensity,
        _read_snps(visits.with_name("snps.tsv")) if "snp" in blocks else pd.DataFrame(),
    )


def _read_voxels(blocks: Mapping[str, Path]) -> "tuple[VbmMatrix | None, IntensityMatrix | None]":
    """A job on tables alone is spared the import of the image libraries."""
    if blocks.keys().isdisjoint(VOXEL_BLOCKS):
        return None, None
    from alzflow.features.intensity import read_intensity
    from alzflow.features.vbm import read_vbm_matrix

    return (
        read_vbm_matrix(blocks["vbm"]) if "vbm" in blocks else None,
        read_intensity(blocks["intensity"]) if "intensity" in blocks else None,
    )


def _read_snps(path: Path) -> pd.DataFrame:
    """A sheet's own SNP columns have no such list."""
    if not path.exists():
        return pd.DataFrame()
    listed = read_tsv(path, text=["snp", "gene", "chromosome"]).drop_duplicates("snp")
    return listed.set_index("snp")[["gene", "chromosome"]]
