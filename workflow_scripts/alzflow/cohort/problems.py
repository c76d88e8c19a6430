"""Collects what is wrong with an input, so that the user can mend it all in one go."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from alzflow.errors import InputError

_SHOWN_OF_A_KIND = 25
_LONGEST_QUOTE = 120


class Problems:
    def __init__(self, source: Path | str) -> None:
        self._source = source
        self._by_remedy: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, cause: str, remedy: str) -> None:
        self._by_remedy[remedy][cause] = None

    def raise_if_any(self) -> None:
        """Raise one error that gives each remedy once, under the problems that it mends."""
        count = sum(map(len, self._by_remedy.values()))
        if not count:
            return
        lines = [f"{self._source} has {count} problem{'s' * (count > 1)}:"]
        for remedy, causes in self._by_remedy.items():
            lines += [f"  - {cause}" for cause in list(causes)[:_SHOWN_OF_A_KIND]]
            if len(causes) > _SHOWN_OF_A_KIND:
                lines.append(f"  - and {len(causes) - _SHOWN_OF_A_KIND} more of this kind")
            lines.append(f"    {remedy}")
        raise InputError("\n".join(lines))


def quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}...")


def suggestion(name: str, known: Iterable[str]) -> str:
    spelling = {option.casefold(): option for option in known}
    nearest = get_close_matches(name.casefold(), spelling, n=1)
    return f" (did you mean {quoted(spelling[nearest[0]])}?)" if nearest else ""
