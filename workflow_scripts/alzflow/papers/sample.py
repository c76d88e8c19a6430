"""The people of one task, and their baseline features."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from alzflow.evaluation.confounds import confounded
from alzflow.evaluation.tasks import Task
from alzflow.features.vbm import VbmMatrix, read_vbm_matrix
from alzflow.tsv import read_tsv


@dataclass(frozen=True)
class Sample:
    """`visits`, `labels` and each of `tables` have a row per participant, sorted by name."""

    task: Task
    visits: pd.DataFrame
    labels: np.ndarray
    tables: dict[str, pd.DataFrame]
    vbm: VbmMatrix | None
    left_out: dict[str, str]

    @property
    def participants(self) -> np.ndarray:
        return self.visits.index.to_numpy(str)

    @property
    def counts(self) -> dict[str, int]:
        return {name: int((self.labels == name).sum()) for name in self.task.classes}

    @property
    def blocks(self) -> list[str]:
        return sorted([*self.tables, *(["vbm"] if self.vbm else [])])

    def shuffled(self, seed: int) -> Self:
        """The same people with their labels permuted, so that there is nothing to find."""
        return replace(self, labels=np.random.default_rng(seed).permutation(self.labels))


def read_baseline(path: Path) -> pd.DataFrame:
    """The month-0 rows of a table of visits, indexed and sorted by participant."""
    table = read_tsv(path)
    return table[table["month"] == 0].drop(columns="month").set_index("participant").sort_index()


def load_sample(
    task: Task, visits: Path, blocks: Mapping[str, Path], confounds: Collection[str] = ()
) -> Sample:
    """Everyone with one of the task's diagnoses at baseline and some value in every block, at
    those levels of the `confounds` at which all of the diagnoses occur."""
    every_visit, baseline = read_tsv(visits), read_baseline(visits)
    concerned = every_visit.loc[every_visit["diagnosis"].isin(task.classes), "participant"]
    diagnosed = baseline.index[baseline["diagnosis"].notna()]
    left_out = dict.fromkeys(sorted(set(concerned) - set(diagnosed)), "no diagnosis at baseline")

    people = baseline[baseline["diagnosis"].isin(task.classes)]
    vbm = read_vbm_matrix(blocks["vbm"]) if "vbm" in blocks else None
    tables = {name: read_baseline(path) for name, path in blocks.items() if name != "vbm"}
    measured = {name: set(table.dropna(how="all").index) for name, table in tables.items()}
    if vbm:
        measured["vbm"] = set(vbm.participants)
    for participant in people.index:
        if lacking := [name for name in sorted(measured) if participant not in measured[name]]:
            left_out[participant] = f"no baseline values of {', '.join(lacking)}"
    complete = people[~people.index.isin(left_out)]
    levels = complete.astype(object).where(complete.notna(), None).to_dict("index")
    left_out |= confounded(levels, task.classes, confounds)
    people = people[~people.index.isin(left_out)]
    return Sample(
        task,
        people,
        people["diagnosis"].to_numpy(str),
        {name: table.loc[people.index] for name, table in tables.items()},
        vbm,
        left_out,
    )
