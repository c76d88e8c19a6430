"""Dates as ADNI writes them, and as spreadsheets write them back."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import cache

_MONTHS = {name.lower(): month for month, name in enumerate(calendar.month_abbr) if name}
_TIME = re.compile(r"[ T,]+\d{1,2}:\d\d.*")
_FIRST_YEAR, _LAST_YEAR = 2000, 2099


def parts(text: str) -> tuple[list[str], int | None]:
    """The numbers in a date, and the month that it names, if any."""
    text = _TIME.sub("", text)
    words = re.findall("[a-z]{3,}", text.lower())
    month = next((_MONTHS[word[:3]] for word in words if word[:3] in _MONTHS), None)
    return re.findall("[0-9]{1,9}", text), month


@cache  # every table has the same dates
def readings(text: str) -> tuple[date | None, date | None]:
    """The day in ADNI's lifetime that `text` means with the month first, and with the day first."""
    numbers, month = parts(text)
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if month:
        numbers.insert(1, str(month))
    if len(numbers) != 3:
        return None, None
    first, second, third = map(int, numbers)
    if len(numbers[0]) == 4:
        return _day(first, second, third), _day(first, second, third)
    year = third + _FIRST_YEAR * (len(numbers[2]) == 2)
    day_first = _day(year, second, first)
    return day_first if month or "." in text[:3] else _day(year, first, second), day_first


def possible_orders(cells: Iterable[tuple[date | None, date | None]]) -> list[int]:
    """Which of the two `readings` fit every cell of a column."""
    dates = [cell for cell in cells if any(cell)]
    return [order for order in (0, 1) if all(cell[order] for cell in dates)]


def birth_year_and_month(text: str) -> tuple[int, int | None] | None:
    """From 1940 or 03/1940, also where a spreadsheet made it Mar-40 or the first of the month."""
    numbers, month = parts(re.sub(r"(?<=\d{4})[.,]0+$", "", text))
    if not numbers:
        return None
    written = numbers.pop(0 if len(numbers[0]) == 4 else -1)
    year = int(written) + 1900 * (len(written) == 2)
    month = month or max(map(int, numbers), default=None)
    if not 1890 <= year <= _FIRST_YEAR or (month is not None and not 1 <= month <= 12):
        return None
    return year, month


def _day(year: int, month: int, day: int) -> date | None:
    with suppress(ValueError):
        return date(year, month, day) if _FIRST_YEAR <= year <= _LAST_YEAR else None
    return None
