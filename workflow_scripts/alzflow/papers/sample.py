"""The people of one task, and their baseline features."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from alzflow.cohort.index import Visit
from alzflow.evaluation.engine import Column
from alzflow.evaluation.tasks import Task
from alzflow.features.intensity import IntensityMatrix, read_intensity
from alzflow.features.vbm import VbmMatrix, read_vbm_matrix
from alzflow.papers.selection import Admission, select
from alzflow.tsv import read_tsv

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
    vbm: VbmMatrix | None
    left_out: dict[str, str]
    histories: dict[str, list[Visit]] = field(default_factory=dict)
    intensity: IntensityMatrix | None = None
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


def read_baseline(path: Path) -> pd.DataFrame:
    """The month-0 rows of a table of visits, indexed and sorted by participant."""
    table = read_tsv(path)
    return table[table["month"] == 0].drop(columns="month").set_index("participant").sort_index()


def read_people(visits: Path, *blocks: Path | None) -> pd.DataFrame:
    """Baseline visits, with the columns of those blocks that there are."""
    people = read_baseline(visits)
    for block in filter(None, blocks):
        people = people.join(read_baseline(block), rsuffix=f"_{block.stem}")
    return people


def read_visits(path: Path) -> list[Visit]:
    table = read_tsv(path).reindex(columns=[column.name for column in fields(Visit)])
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return [Visit(**row) for row in rows]


def load_sample(
    task: Task,
    visits: Path,
    blocks: Mapping[str, Path],
    confounds: Collection[str] = (),
    admission: Admission | None = None,
) -> Sample:
    """The people whom `selection.select` admits. One who lacks a block has NaN there."""
    vbm = read_vbm_matrix(blocks["vbm"]) if "vbm" in blocks else None
    intensity = read_intensity(blocks["intensity"]) if "intensity" in blocks else None
    tables = {name: read_baseline(blocks[name]) for name in blocks if name not in VOXEL_BLOCKS}
    measured = {name: set(table.dropna(how="all").index) for name, table in tables.items()}
    for name, voxels in (("vbm", vbm), ("intensity", intensity)):
        if voxels:
            measured[name] = set(voxels.participants)
    chosen = select(task, read_visits(visits), measured, confounds, admission or Admission())
    people = list(chosen.labels)
    return Sample(
        task,
        read_baseline(visits).loc[people],
        np.array(list(chosen.labels.values()), str),
        {name: table.reindex(people) for name, table in tables.items()},
        vbm,
        chosen.left_out,
        chosen.histories,
        intensity,
        _read_snps(visits.with_name("snps.tsv")) if "snp" in blocks else pd.DataFrame(),
    )


def _read_snps(path: Path) -> pd.DataFrame:
    """A sheet's own SNP columns have no such list."""
    if not path.exists():
        return pd.DataFrame()
    listed = read_tsv(path, text=["snp", "gene", "chromosome"]).drop_duplicates("snp")
    return listed.set_index("snp")[["gene", "chromosome"]]
