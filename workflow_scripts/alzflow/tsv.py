"""Result tables: UTF-8 TSV with `n/a` for a missing value, safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from alzflow.files import atomic

# pandas is imported late: it would be a third of the jobs that only need `read_tsv_text`.
if TYPE_CHECKING:
    import pandas as pd

MISSING = "n/a"
# Names chosen by the user, which stay text even if they are all like 007, 1e5 or true.
TEXT_COLUMNS = (
    *("participant", "diagnosis", "baseline_diagnosis", "last_diagnosis"),
    *("site", "truth", "predicted"),
)

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
# The same mark keeps the text "n/a" apart from a missing value.
_NEEDS_MARK = re.compile(r"\s*[=+\-@]|'|n/a\Z")
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns, without the frame's index."""
    written = frame.copy()
    for name in frame.select_dtypes(exclude="number"):
        written[name] = frame[name].astype(object).map(_marked)
    with atomic(path) as partial:
        written.rename(columns=_marked).to_csv(
            partial, sep="\t", na_rep=MISSING, index=False, lineterminator="\n"
        )


def read_tsv(path: Path, text: Iterable[str] = ()) -> pd.DataFrame:
    """Read what `write_tsv` wrote. `TEXT_COLUMNS` and the columns in `text` are strings."""
    import pandas as pd

    frame = pd.read_csv(
        path,
        sep="\t",
        dtype={_marked(name): "str" for name in (*TEXT_COLUMNS, *text)},
        keep_default_na=False,
        na_values=[MISSING],
        low_memory=False,
    )
    for name in frame.select_dtypes(include="str"):
        frame[name] = frame[name].str.removeprefix("'")
    return frame.rename(columns=lambda name: name.removeprefix("'"))


def read_tsv_text(path: Path) -> list[list[str]]:
    """The header and the rows as they were formatted, for showing."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, delimiter="\t")
        return [[cell.removeprefix("'") for cell in row] for row in rows]


def _marked(cell: object) -> object:
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if not isinstance(cell, str):
        return cell
    # The writer quotes a line feed, but would let a lone carriage return end the row.
    cell = re.sub(r"\r\n?", "\n", cell)
    return f"'{cell}" if _NEEDS_MARK.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell
