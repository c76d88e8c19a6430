"""Reads a user's table (CSV, TSV or xlsx) as people really save it.

Every cell stays text until a caller asks for a column's numbers.
"""

import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice
from pathlib import Path

from alzflow.cohort.cells import is_missing, is_number, number, spelling_key
from alzflow.cohort.problems import Problems, quoted
from alzflow.cohort.table_files import BrokenQuoteError, Grid, check_cell_count, read_grids
from alzflow.errors import InputError

_LINES_SEARCHED_FOR_HEADER = 30
UNNAMED = "unnamed column"


@dataclass(frozen=True)
class Row:
    place: str
    cells: dict[str, str]

    def value(self, column: str | None) -> str | None:
        """The cell's text, or None if it is a missing value or there is no such column."""
        text = self.cells.get(column, "") if column else ""
        return None if is_missing(text) else text


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    # Semicolons are how spreadsheets make room for decimal commas.
    has_semicolons: bool = False

    def find(self, name: str) -> str | None:
        """The column of that name, whatever its letter case and word separators."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(alike) > 1:
            raise InputError(
                f"{quoted(name)} may mean the column {' or '.join(map(quoted, alike))}. "
                "Spell one of them exactly in the settings, or rename the other."
            )
        return alike[0] if alike else None

    def numbers(self, column: str, rows: Sequence[Row], problems: Problems) -> list[float | None]:
        """The column's value in each of `rows`; None where it is missing or a problem."""
        marks = self._decimal_marks(column) if self._may_have_decimal_commas else None
        return [
            self._number(text, marks, row, column, problems)
            if (text := row.value(column))
            else None
            for row in rows
        ]

    def _number(
        self, text: str, marks: set[str] | None, row: Row, column: str, problems: Problems
    ) -> float | None:
        value = number(text, ".")
        with_comma = None if marks is None else number(text, ",")
        if value is None and with_comma is None:
            problems.add(
                f"{row.place}: {column} is {quoted(text)}, not a number",
                "Write a plain number, or leave the cell empty if the value is missing.",
            )
            return None
        if with_comma is None or with_comma == value:
            return value
        if value is None:
            return with_comma
        if mark := self._settle_decimal_mark(text, marks or self._table_marks):
            return number(text, mark)
        problems.add(
            f"{row.place}: {column} is {text}, which may mean {value:g} or {with_comma:g}",
            "Save the table as .xlsx, or with commas between cells, decimal points "
            "and no thousands separators.",
        )
        return None

    @cached_property
    def _may_have_decimal_commas(self) -> bool:
        lines = ("\t".join(row.cells.values()) for row in self.rows)
        return self.has_semicolons or any(re.search(",[0-9]", line) for line in lines)

    def _settle_decimal_mark(self, text: str, marks: set[str]) -> str | None:
        """For 1.234 or 1,234: the mark that the column's other cells use, else the table's."""
        if len(marks) == 1:
            return next(iter(marks))
        return "." if not marks and "." in text and not self.has_semicolons else None

    def _decimal_marks(self, column: str) -> set[str]:
        marks = set()
        for row in self.rows:
            text = row.cells.get(column, "")
            for mark, other in (".,", ",."):
                if mark in marks or (other not in text and mark not in text):
                    continue
                if number(text, mark) is not None and number(text, other) is None:
                    marks.add(mark)
        return marks

    @cached_property
    def _table_marks(self) -> set[str]:
        numeric = (
            column
            for column in self.columns
            if all(is_number(row.value(column) or "0") for row in self.rows)
        )
        return {mark for column in numeric for mark in self._decimal_marks(column)}


def name_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.casefold().lstrip("# "))


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """Map each text to the commonest of its spellings."""
    counts = Counter(texts)
    usual: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        usual.setdefault(spelling_key(text), text)
    return {text: usual[spelling_key(text)] for text in counts}


def read_table(
    path: Path,
    expected: Collection[str],
    problems: Problems,
    keep: Callable[[str], bool] = bool,
) -> Table:
    """Read the table whose header has the most of the `expected` column names.

    That settles the delimiter or the worksheet, and skips any title above the header.
    Malformed rows are left out and added to `problems`. `keep` chooses columns by name.
    """
    grid, header_line, header = _find_header(path, read_grids(path), expected)
    columns = [name or f"{UNNAMED} {position}" for position, name in enumerate(header, start=1)]
    chosen = list(map(keep, columns))
    kept = list(compress(columns, chosen))
    for name, count in Counter(kept).items():
        if count > 1:
            problems.add(
                f"{path.name} line {header_line}: {count} columns are named {quoted(name)}",
                "Give each column its own name.",
            )
    named_width = max(position for position, name in enumerate(header, start=1) if name)
    rows: list[Row] = []
    for line, cells in grid.lines():
        if line <= header_line or cells == header:
            continue
        place = f"{path.name} line {line}"
        check_cell_count(path, (len(rows) + 1) * len(columns))
        if grid.delimiter and (len(cells) < named_width or any(cells[len(columns) :])):
            problems.add(
                f"{place} has {len(cells)} cell{'s' * (len(cells) > 1)}, "
                f"but the header has {named_width}",
                "If the file was cut short, get it again. Otherwise delete notes, complete the "
                f"rows, and put quotation marks around any cell that contains {grid.delimiter!r}.",
            )
        else:
            wanted: Iterable[str] = compress(cells, chosen)
            # Most cells repeat others. A workbook's numbers are of a type that cannot be shared.
            shared = map(sys.intern, wanted) if grid.delimiter else wanted
            rows.append(Row(place, dict(zip(kept, shared, strict=False))))
    return Table(kept, rows, has_semicolons=grid.delimiter == ";")


def _find_header(
    path: Path, grids: list[Grid], expected: Collection[str]
) -> tuple[Grid, int, list[str]]:
    keys = {name_key(name) for name in expected}
    options = []
    for grid in grids:
        with suppress(BrokenQuoteError):  # raised again if this grid is the one to read
            for line, cells in islice(grid.lines(), _LINES_SEARCHED_FOR_HEADER):
                matches = len(keys.intersection(map(name_key, cells)))
                options.append((matches, grid, line, cells))
    if not options:
        for grid in grids:
            next(grid.lines(), None)
        raise InputError(f"{path} is empty. It needs a header, and one row for each visit.")
    most = max(option[0] for option in options)
    options = [option for option in options if option[0] == most]
    worksheets = list(dict.fromkeys(option[1].worksheet for option in options))
    if most and len(worksheets) > 1:
        raise InputError(
            f"{path}: the worksheets {', '.join(map(repr, worksheets))} have the same columns. "
            "Hide or delete all but the one to use."
        )
    # With no name recognised, the widest line is the best guess for a message to show.
    return max(options, key=lambda option: len(option[3]))[1:]
