"""What the text of a cell means: a missing value, or a number in either decimal convention."""

import math
import re
import unicodedata

_MISSING = frozenset(["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", ".", "-", "?"])
_INVISIBLE = dict.fromkeys(map(ord, "\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"))


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}' ][0-9]{{3}})+"
    digits = rf"(?:[0-9]+|{grouped})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?[0-9]+)?")


_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]+)?")  # nearly every number, and quick to read
_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class StoredNumber(str):
    """A number that nobody typed, such as a workbook's. Its decimal mark is a point."""


def tidy(text: str) -> str:
    """Remove the differences between two cells that nobody can see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split()) if not text.isprintable() else text.strip()


def tidy_row(cells: list[str]) -> list[str]:
    """One look at the whole row spares nearly every row a look at each cell."""
    joined = "".join(cells)
    if not (joined.isascii() and joined.isprintable()):
        return list(map(tidy, cells))
    return list(map(str.strip, cells)) if " " in joined else cells


def spelling_key(text: str) -> str:
    """Equal for texts that differ only as people type them: AD, Ad and AD. are one."""
    folded = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
    return " ".join(folded.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def number(text: str, decimal: str) -> float | None:
    """The value of `text` if `decimal` is its decimal mark, or None if it is no number then."""
    if isinstance(text, StoredNumber) or (decimal == "." and _PLAIN.fullmatch(text)):
        return float(text)
    text = text.replace("\N{MINUS SIGN}", "-")
    if not _NUMBER[decimal].fullmatch(text):
        return None
    value = float(text.translate(_TO_PLAIN[decimal]))
    return value if math.isfinite(value) else None


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None
