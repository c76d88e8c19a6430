"""The feature sets: D1 is everything, D2 has no test but CDR, and D3 no test and no medication."""

import re
from collections.abc import Iterator, Sequence

from alzflow.evaluation.engine import Column


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])({'|'.join(words.split())})(?![a-z])", re.IGNORECASE)


# These are known by name too, since a sheet can have them in a block of any name.
CDR = _any_word("cdr cdrsb cdrsob cdrsum cdrglob cdrglobal cdglobal")
TESTS = _any_word("mmse mmscore moca adas adascog faq faqtotal ravlt limmtotal ldeltotal")
MEDICATION = _any_word("medications? donepezil galantamine memantine rivastigmine")


def is_test(column: Column) -> bool:
    named = TESTS.search(column.feature) or CDR.search(column.feature)
    return column.block == "cognitive" or bool(named)


def is_medication(column: Column) -> bool:
    return any(map(MEDICATION.search, column))


class FeatureSets:
    """`columns` has the sets that are run, the headline last. Of equal sets, the later is run."""

    def __init__(self, everything: Sequence[Column]) -> None:
        self._all = {
            "D1": list(everything),
            "D2": [c for c in everything if not is_test(c) or CDR.search(c.feature)],
            "D3": [c for c in everything if not is_test(c) and not is_medication(c)],
        }
        self._run_as = {tuple(columns): name for name, columns in self._all.items() if columns}
        self.columns = {name: list(columns) for columns, name in self._run_as.items()}
        self.headline = list(self.columns)[-1]

    def title(self, name: str) -> str:
        """Like `D2 = D3`."""
        return " = ".join(other for other in self._all if self._all[other] == self._all[name])

    def notes(self) -> Iterator[str]:
        for name in self.columns:
            if self.title(name) != name:
                yield f"{self.title(name)} in this cohort, so they are run once, as {name}."
        if self.headline != "D3":
            yield (
                f"Every feature is a test or a medication, so D3 is empty and {self.headline} is "
                "the headline. If the diagnoses rest on these tests, its score is circular."
            )
        left_out = sorted(set(self._all["D1"]) - set(self._all["D3"]))
        if named := [c.feature for c in left_out if c.block not in ("cognitive", "medication")]:
            yield f"Taken for tests or medication, and kept out of D3: {', '.join(named)}."
