"""Phrases that the findings of `compare` and `audit` share."""

from collections.abc import Iterable

ALPHA = 0.05
# The people of a task who have a class, whatever their blocks.
EVERYONE = "everyone"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def listing(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
