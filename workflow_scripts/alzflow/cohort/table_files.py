"""The cells of a text table or a workbook, before anything is known of its header."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from alzflow.cohort.cells import StoredNumber, tidy, tidy_row
from alzflow.errors import InputError

MAX_MEGABYTES = 256
MAX_CELLS = 20_000_000
_RESAVE = "Save it again as CSV UTF-8 or as .xlsx."

Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class Grid:
    """One way to cut a file into cells: at a delimiter, or as one worksheet."""

    lines: Callable[[], Lines]
    delimiter: str | None = None
    worksheet: str | None = None


class BrokenQuoteError(InputError):
    """Expected of a file that is cut at the wrong delimiter."""


def read_grids(path: Path) -> list[Grid]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path in the settings.")
    _check_size(path, path.stat().st_size)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: {path.suffix} files cannot be read. {_RESAVE}")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _worksheets(path, content)
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. {_RESAVE}")
    lines = io.StringIO(text, newline="").readlines()
    return [Grid(partial(_text_lines, path, lines, mark), delimiter=mark) for mark in ",\t;|"]


def check_cell_count(path: Path, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{path} has over {MAX_CELLS:,} cells. Remove the columns not needed.")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise InputError(f"{path} holds over {MAX_MEGABYTES} MB. Remove the columns not needed.")


def _text_lines(path: Path, lines: list[str], delimiter: str) -> Lines:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            tidied = tidy_row(cells)
            if any(tidied):
                yield line, tidied
            line = reader.line_num + 1
    except csv.Error as error:
        raise BrokenQuoteError(
            f"{path}, line {line}: a cell is too long, or its quotation marks do not pair up "
            f"({error}). Correct that cell."
        ) from None


def _worksheets(path: Path, content: bytes) -> list[Grid]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and validation rules
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return [
                Grid(partial(iter, list(_worksheet_lines(path, sheet))), worksheet=sheet.title)
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            ]
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl has no error class for a damaged file
        raise InputError(f"{path} is not a readable workbook ({error}). {_RESAVE}") from None


def _worksheet_lines(path: Path, sheet: Any) -> Lines:
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut rows off
    count = 0
    for line, row in enumerate(sheet.iter_rows(), start=1):
        count += len(row)
        check_cell_count(path, count)
        cells = [_shown(cell) for cell in row]
        if any(cells):
            yield line, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return tidy(str(value))
    text = repr(value).removesuffix(".0")
    # Excel keeps the identifier 007 as the number 7 with the format 000.
    padded = set(cell.number_format) == {"0"} and text.isdigit()
    return StoredNumber(text.zfill(len(cell.number_format)) if padded else text)
