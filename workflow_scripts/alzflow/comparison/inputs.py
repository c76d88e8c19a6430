"""The columns that a method is given, and who has them."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from alzflow.comparison.roster import AGE_AND_SEX, CLINICAL, COVARIATES, HIPPOCAMPUS, Method
from alzflow.evaluation.engine import Column
from alzflow.papers.sample import VISITS, VOXEL_BLOCKS, Sample

_HIPPOCAMPUS = re.compile("(?<!para)hippocamp", re.IGNORECASE)
_AGE_AND_SEX = [Column(VISITS, "age"), Column(VISITS, "sex")]


def columns_of(method: Method, sample: Sample) -> list[Column]:
    """A paper may go on to use fewer."""
    if method.name == AGE_AND_SEX:
        return _AGE_AND_SEX
    columns = sample.columns([block for block in method.blocks if block != VISITS])
    if method.name == HIPPOCAMPUS:
        found = [column for column in columns if _HIPPOCAMPUS.search(column.feature)]
        sources = ([column for column in found if column.block == b] for b in method.blocks)
        return max(sources, key=lambda source: _having(source, sample).sum(), default=[])
    if method.name == CLINICAL and columns:
        return [*_AGE_AND_SEX, *columns]
    return columns + [Column(VISITS, name) for name in COVARIATES if VISITS in method.blocks]


def covered(method: Method, sample: Sample) -> np.ndarray:
    """Who has what the method needs. Beside another block, `visits` is never a need."""
    columns = columns_of(method, sample)
    columns = [column for column in columns if column.block != VISITS] or columns
    if not method.complete:
        return _having(columns, sample)
    needed = [block for block in method.blocks if block != VISITS] or [VISITS]
    return np.all([_having([c for c in columns if c.block == b], sample) for b in needed], axis=0)


def unknown_demographics(sample: Sample, people: Collection[str]) -> Iterator[str]:
    """Lest beating the baseline be read as beating a column that it did not have."""
    among = np.isin(sample.participants, list(people))
    for column in _AGE_AND_SEX:
        if lacking := (among & ~_having([column], sample)).sum():
            whom = f"{lacking} of {among.sum()} people"
            yield f"The baseline “{AGE_AND_SEX}” has no {column.feature} for {whom}."


def features_name(columns: list[Column]) -> str:
    return "+".join(dict.fromkeys(column.block for column in columns))


def _having(columns: list[Column], sample: Sample) -> np.ndarray:
    """Who has a value in any of the columns."""
    if not columns:
        return np.zeros(len(sample.labels), bool)
    values = sample.matrix(columns)
    # Someone without voxels has the row -1.
    voxels = np.array([column.block in VOXEL_BLOCKS for column in columns])
    return np.where(voxels, values >= 0, ~np.isnan(values)).sum(axis=1) > 0
