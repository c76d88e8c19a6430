"""Tables of visits, at baseline. Light enough for the steps that only summarise or draw."""

from dataclasses import fields
from pathlib import Path

import pandas as pd

from alzflow.cohort.index import Visit
from alzflow.tsv import read_tsv


def read_baseline(path: Path) -> pd.DataFrame:
    return at_baseline(read_tsv(path))


def at_baseline(table: pd.DataFrame) -> pd.DataFrame:
    """The month-0 rows of a table of visits, indexed and sorted by participant."""
    return table[table["month"] == 0].drop(columns="month").set_index("participant").sort_index()


def read_people(visits: Path, *blocks: Path | None) -> pd.DataFrame:
    """Baseline visits, with the columns of those blocks that there are."""
    people = read_baseline(visits)
    for block in filter(None, blocks):
        people = people.join(read_baseline(block), rsuffix=f"_{block.stem}")
    return people


def read_visits(path: Path) -> list[Visit]:
    return as_visits(read_tsv(path))


def as_visits(table: pd.DataFrame) -> list[Visit]:
    table = table.reindex(columns=[column.name for column in fields(Visit)])
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return [Visit(**row) for row in rows]
