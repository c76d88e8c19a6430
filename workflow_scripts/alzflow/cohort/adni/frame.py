"""One of ADNI's tables, column by column, with its codes for a missing value taken out."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import zip_longest
from typing import TypeVar

from alzflow.cohort.adni.catalogue import MISSING_CODES, PHASE, PHASES
from alzflow.cohort.adni.dates import possible_orders, readings
from alzflow.cohort.cells import is_missing, is_number, spelling_key
from alzflow.cohort.problems import Problems, quoted
from alzflow.cohort.tables import Row, Table, name_key

T = TypeVar("T")

AS_DOWNLOADED = "Use the table as ADNI supplies it, or correct the cell."
DOWNLOAD_AGAIN = "Download the table again, or take it out of the folder if you do not need it."
_PTID = re.compile(r"[0-9]{3}_S_([0-9]{4,5})")
_WHOLE = re.compile(r"(-?[0-9]+)[.,]0+")
_MISSING_TEXTS = tuple(map(str, MISSING_CODES))
# A placeholder or a slip of the hand, and so no date.
_BEFORE_ADNI = re.compile("[01][0-9]{3}-[0-9]{2}-[0-9]{2}")
_LAST_RID = 99_999
# Up to this share of a table's rows, odd cells are slips, which the user cannot mend.
# More of them mean that we misread the column.
_SHARE_OF_SLIPS = 0.05


def column_key(name: str) -> str:
    # R writes DX_bl as DX.bl.
    return name_key(name.replace(".", "_"))


class Frame:
    """Each method gives one value for each row, and None for a column that is absent."""

    def __init__(self, name: str, table: Table, problems: Problems, notes: list[str]) -> None:
        self.name = name
        self.columns = table.columns
        self._table = table
        self._problems = problems
        self._notes = notes
        self._by_key = {column_key(column): column for column in table.columns}
        self._words: dict[str, list[str]] = {}

    def __len__(self) -> int:
        return len(self._table.rows)

    def has(self, column: str) -> bool:
        return bool(self._spellings(column))

    def require(self, column: str, suggested: str = "") -> bool:
        if not self.has(column):
            names = column.split("|")
            shown = " or ".join(names[:3]) + " or any like them" * (len(names) > 3)
            self._problems.add(f"{self.name} has no column {shown}{suggested}", DOWNLOAD_AGAIN)
        return self.has(column)

    def place(self, row: int) -> str:
        return self._table.rows[row].place

    def note_as_missing(self, faults: Mapping[int, str]) -> None:
        """`faults` says, by row, what is wrong with values that are not used."""
        if faults:
            row = min(faults)
            note = (
                f"{self.place(row)}: {faults[row]}. Such a value counts as missing, in "
                f"{len(faults)} of its {len(self)} rows."
            )
            if note not in self._notes:
                self._notes.append(note)

    def text(self, column: str) -> list[str | None]:
        return self._merged(column, self._text)

    def numbers(self, column: str, signed: bool = False) -> list[float | None]:
        """-1 and -4 are missing values, unless the column is `signed`."""
        return self._merged(column, lambda name: self._numbers(name, self._table.rows, signed))

    def results(self, column: str, words: bool = False) -> list[float | None]:
        """A laboratory's numbers, with <8 as 8. With `words`, such as CANCELLED, as missing."""

        def read(name: str) -> list[float | None]:
            cleaned = {text: re.sub("^[<>≤≥]=? *", "", text) for text in self._cells(name)}
            if words:
                cleaned = {text: new * is_number(new) for text, new in cleaned.items()}
            # Replacing only what changed keeps a workbook's numbers as its own.
            changed = {text: new for text, new in cleaned.items() if new != text}
            rows = [
                Row(row.place, {name: changed[text]}) if text in changed else row
                for row, text in zip(self._table.rows, self._cells(name), strict=True)
            ]
            return self._numbers(name, rows, signed=False)

        return self._merged(column, read)

    def codes(self, column: str, meanings: Mapping[str, T]) -> list[T | None]:
        return self.parsed(column, lambda t: meanings.get(spelling_key(t)), "one of its codes")

    def words(self, column: str) -> list[str]:
        """The text in lower case, and empty where it is missing."""
        if column not in self._words:
            texts = self.text(column)
            keys = {text: spelling_key(text or "") for text in set(texts)}
            self._words[column] = [keys[text] for text in texts]
        return self._words[column]

    def parsed(self, column: str, parse: Callable[[str], T | None], kind: str) -> list[T | None]:
        """What `parse` makes of each cell. A cell for which it gives None is a fault."""

        def read(name: str) -> list[T | None]:
            texts = self._text(name)
            values = {text: parse(text) if text else None for text in dict.fromkeys(texts)}
            odd = {text for text, value in values.items() if text and value is None}
            self._report_cells(name, texts, odd, f"which is not {kind}")
            return [values[text] for text in texts]

        return self._merged(column, read)

    def dates(self, column: str, month_first: bool = False) -> list[date | None]:
        """`month_first` says how to read a column in which no date settles the order."""
        return self._merged(column, lambda name: self._dates(name, month_first))

    @cached_property
    def ptids(self) -> list[str | None]:
        def parse(text: str) -> str | None:
            return text.upper() if _PTID.fullmatch(text.upper()) else None

        return self.parsed("PTID", parse, "an identifier like 123_S_4567")

    @cached_property
    def rids(self) -> list[int]:
        """Roster numbers, and 0 in a row that names nobody."""
        rids, faults = [], {}
        for row, (rid, ptid) in enumerate(zip(self.numbers("RID"), self.ptids, strict=True)):
            named = roster_number(ptid) if ptid else None
            if rid and rid > _LAST_RID and not named:  # a laboratory's control sample
                rid = None
            if rid and not (rid.is_integer() and rid > 0 and named in (rid, None)):
                whose = f"that of {ptid}" if ptid else "a roster number"
                faults[row] = f"RID {rid:g} is not {whose}"
                rid = named = None
            rids.append(int(rid or named or 0))
        self._report(faults)
        return rids

    @cached_property
    def phases(self) -> list[str | None]:
        names = {phase.lower(): phase for phase in PHASES}
        return [names.get(word.replace(" ", "")) for word in self.words(PHASE)]

    def _report(self, faults: Mapping[int, str], remedy: str = AS_DOWNLOADED) -> None:
        if len(faults) <= _SHARE_OF_SLIPS * len(self):
            self.note_as_missing(faults)
            return
        first_rows = {fault: row for row, fault in reversed(list(faults.items()))}
        for row in sorted(first_rows.values()):
            self._problems.add(f"{self.place(row)}: {faults[row]}", remedy)

    def _report_cells(
        self, name: str, cells: Sequence[str | None], odd: Collection[str], complaint: str
    ) -> None:
        if odd:
            faults = {cell: f"{name} is {quoted(cell)}, {complaint}" for cell in odd}
            self._report({row: faults[cell] for row, cell in enumerate(cells) if cell in faults})

    def _spellings(self, column: str) -> list[str]:
        keys = map(column_key, column.split("|"))
        return [self._by_key[key] for key in keys if key in self._by_key]

    def _merged(self, column: str, read: Callable[[str], list[T | None]]) -> list[T | None]:
        return first_known([read(name) for name in self._spellings(column)], len(self))

    def _cells(self, name: str) -> Sequence[str]:
        return self._by_column.get(name) or [""] * len(self)

    @cached_property
    def _by_column(self) -> dict[str, Sequence[str]]:
        # A worksheet's row ends at its last value.
        columns = zip_longest(*(row.cells.values() for row in self._table.rows), fillvalue="")
        return dict(zip(dict.fromkeys(self.columns), columns, strict=False))

    def _text(self, name: str) -> list[str | None]:
        cells = self._cells(name)
        plain = {cell: m[1] if (m := _WHOLE.fullmatch(cell)) else cell for cell in set(cells)}
        known = {
            cell: text
            for cell, text in plain.items()
            if not is_missing(text) and text not in _MISSING_TEXTS
        }
        return list(map(known.get, cells))

    def _numbers(self, name: str, rows: Sequence[Row], signed: bool) -> list[float | None]:
        # Most columns repeat a few values, so each is read once, at its first row.
        cells = self._cells(name)
        first = dict(zip(reversed(cells), reversed(rows), strict=True))
        values = self._table.numbers(name, list(first.values()), Problems(self.name))
        unread = {
            cell: text
            for (cell, row), value in zip(first.items(), values, strict=True)
            if value is None and (text := row.value(name))
        }
        words = {cell for cell, text in unread.items() if not is_number(text)}
        self._report_cells(name, cells, words, "not a number")
        # A number with two readings is a spreadsheet's doing, and always a problem.
        if doubtful := [first[cell] for cell in unread if cell not in words]:
            self._table.numbers(name, doubtful, self._problems)
        known = {
            cell: value
            for cell, value in zip(first, values, strict=True)
            if signed or value not in MISSING_CODES
        }
        return list(map(known.get, cells))

    def _dates(self, name: str, month_first: bool) -> list[date | None]:
        def parse(text: str) -> tuple[date | None, date | None] | None:
            found = readings(text)
            return found if any(found) or _BEFORE_ADNI.match(text) else None

        cells = self.parsed(name, parse, "a date")
        orders = possible_orders(filter(None, cells))
        doubtful = [row for row, cell in enumerate(cells) if cell and cell[0] != cell[1]]
        if not orders or (len(orders) > 1 and doubtful and not month_first):
            fault = (
                f"{name} is {self._text(name)[doubtful[0]]}, and the column does not "
                "show whether its dates start with the day or the month"
            )
            self._report(
                dict.fromkeys(doubtful, fault),
                "Use the table as ADNI supplies it, or write its dates as YYYY-MM-DD.",
            )
            return [cell[0] if cell and cell[0] == cell[1] else None for cell in cells]
        return [cell[orders[0]] if cell else None for cell in cells]


def first_known(columns: Sequence[Sequence[T | None]], length: int) -> list[T | None]:
    """In each row, the value of the first column that has one."""
    merged: list[T | None] = list(columns[0]) if columns else [None] * length
    for column in columns[1:]:
        merged = [new if old is None else old for old, new in zip(merged, column, strict=True)]
    return merged


def roster_number(ptid: str) -> int:
    return int(ptid.rpartition("_")[2])
