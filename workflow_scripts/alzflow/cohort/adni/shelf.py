"""Finds ADNI's tables among a download's files, whatever was added to their names."""

import filecmp
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from alzflow.cohort.adni.catalogue import COMPOUND_NAMES, TableSpec
from alzflow.cohort.adni.dates import readings
from alzflow.cohort.adni.frame import DOWNLOAD_AGAIN, Frame, column_key
from alzflow.cohort.problems import Problems, suggestion
from alzflow.cohort.tables import read_table
from alzflow.errors import InputError

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_ADDITIONS = (
    r"(?:_(?P<version>\d\d_\d\d_\d\d))?(?:_(?P<download>\d\d?[a-z]{3}\d{4}))?"
    r"(?: ?\((?P<copy>\d+)\))?"
)


class Shelf:
    def __init__(self, files: Iterable[Path], problems: Problems) -> None:
        self.files = sorted(
            file
            for file in files
            if file.suffix.lower() in _SUFFIXES and not file.name.startswith((".", "~$"))
        )
        self.notes: list[str] = []
        # The file that was read for each table, by the table's present name.
        self.found: dict[str, Path] = {}
        self._problems = problems
        self._frames: dict[TableSpec, Frame | None] = {}

    def versions(self, spec: TableSpec) -> list[Path]:
        """Every file of the table, newest first."""
        ages = {file: age for file in self.files if (age := _recency(file, spec))}
        return sorted(ages, key=lambda file: ages[file], reverse=True)

    def read(self, spec: TableSpec) -> Frame | None:
        """The table's newest version. None if there is none, or it has a recorded problem."""
        if spec not in self._frames:
            file = self._newest(spec)
            frame = self._frames[spec] = self.read_file(file, spec) if file else None
            if frame is not None and len(frame) == 0:
                self.notes.append(f"{frame.name} has no rows under its header.")
        return self._frames[spec]

    def read_file(self, file: Path, spec: TableSpec) -> Frame | None:
        names = [name for column in spec.required + spec.optional for name in column.split("|")]
        keys = set(map(column_key, names))
        header = []

        def keep(column: str) -> bool:
            header.append(column)
            key = column_key(column)
            return key in keys or bool(spec.pattern and re.fullmatch(spec.pattern, key, re.I))

        try:
            table = read_table(file, names, self._problems, keep)
        except InputError as error:
            self._problems.add(str(error), f"It may have been cut short. {DOWNLOAD_AGAIN}")
            return None
        frame = Frame(file.name, table, self._problems, self.notes)
        unread = set(header) - set(frame.columns)
        present = [
            frame.require(column, suggestion(column.partition("|")[0], unread))
            for column in spec.required
        ]
        return frame if all(present) else None

    def _newest(self, spec: TableSpec) -> Path | None:
        versions = self.versions(spec)
        if not versions:
            return None
        newest = self.found[spec.names[0]] = versions[0]
        for other in versions[1:]:
            if _recency(other, spec) != _recency(newest, spec):
                self.notes.append(f"{newest.name} is read, and not the older {other.name}.")
            elif not filecmp.cmp(newest, other, shallow=False):
                self._problems.add(
                    f"{newest} and {other} differ, and their names do not say which is newer",
                    "Keep one of the two.",
                )
        return newest


def _recency(file: Path, spec: TableSpec) -> tuple[date, int, date, int] | None:
    """What orders the versions of a table, or None if the file is not one of them."""
    if any(_match(file, name) for name in COMPOUND_NAMES if name not in spec.names):
        return None
    for position, name in enumerate(spec.names):
        if match := _match(file, name):
            downloaded, version = (
                readings(match[part] or "")[0] or date.min for part in ("download", "version")
            )
            return downloaded, -position, version, int(match["copy"] or 0)
    return None


def _match(file: Path, name: str) -> re.Match[str] | None:
    return re.fullmatch(rf"(?:.*_)?{re.escape(name)}{_ADDITIONS}", file.stem, re.IGNORECASE)
