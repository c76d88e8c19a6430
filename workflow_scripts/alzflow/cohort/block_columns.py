"""Which of a table's columns make each feature block, and their values as numbers."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import pairwise

from alzflow.cohort.cells import is_number
from alzflow.cohort.columns import COVARIATES
from alzflow.cohort.index import Visit
from alzflow.cohort.problems import Problems, quoted, suggestion
from alzflow.cohort.tables import UNNAMED, Row, Table, name_key, usual_spellings

Features = dict[str, list[float | None]]

MAX_CATEGORIES = 20
_VISITS_PER_VALUE = 5
_GENOTYPE = re.compile(r"(?:apo)?[eε]?([234])[ /|,_-]*[eε]?([234])", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(.*[_.])?(id|rid|ptid|uid|dx|diagnosis|date)([_.]bl)?|(subject|patient|participant|scan)"
    r"_?(id|no|number)?|group|class|label|target|outcome|row_?names?|row|index|site|month|visit"
    rf"|unnamed:_\d+|{name_key(UNNAMED)}_\d+"
)


@dataclass
class BlockReader:
    """Reads the blocks of `rows`, which are the rows of `visits`."""

    table: Table
    standard: Mapping[str, str]
    rows: Sequence[Row]
    visits: Sequence[Visit]
    problems: Problems
    notes: list[str] = field(default_factory=list)

    def read(self, block: str, patterns: Sequence[str]) -> Features:
        features: Features = {}
        chosen = [column for pattern in patterns for column in self._choose(block, pattern)]
        for column in dict.fromkeys(chosen):
            for name, values in self._encode(block, column).items():
                if name in features or name in ("participant", "month"):
                    self.problems.add(
                        f"block {block} would have two columns named {quoted(name)}",
                        "Rename the column in the table.",
                    )
                features[name] = values
        return features

    def _choose(self, block: str, pattern: str) -> list[str]:
        if column := self.table.find(pattern):
            role = self._role(column)
            if role and role != "site":
                self.problems.add(
                    f"block {block} names {quoted(column)}, which is the {role} column",
                    "It cannot be a feature. Take it out of `cohort.blocks`.",
                )
                return []
            return [column]
        chosen, passed_over = [], []
        for column in self.table.columns:
            if fnmatchcase(column.casefold(), pattern.casefold()):
                if objection := self._objection(column):
                    passed_over.append(f"{column} ({objection})")
                else:
                    chosen.append(column)
        if not chosen:
            self.problems.add(
                f"block {block}: no feature column matches {quoted(pattern)}"
                + (f", only {', '.join(passed_over)}" if passed_over else "")
                + suggestion(pattern, self.table.columns),
                "Correct `cohort.blocks`.",
            )
        elif passed_over:
            self.notes.append(
                f"Block {block}: {quoted(pattern)} leaves out {', '.join(passed_over)}."
            )
        return chosen

    def _role(self, column: str) -> str | None:
        roles = (role for role, name in self.standard.items() if name == column)
        return next((role for role in roles if role not in COVARIATES), None)

    def _objection(self, column: str) -> str | None:
        """Why a glob must not make this column a feature. Its full name still can."""
        if role := self._role(column):
            return f"the {role}"
        if _BOOKKEEPING.fullmatch(name_key(column)):
            return "named like an identifier, a label or a date"
        if self._counts_rows(column):
            return "numbers the rows"
        pairs = Counter(
            (text.casefold(), visit.diagnosis)
            for row, visit in zip(self.rows, self.visits, strict=True)
            if (text := row.value(column))
        )
        values = {value for value, _ in pairs}
        diagnoses = {diagnosis for _, diagnosis in pairs}
        # Values that recur, each under one diagnosis only, are the diagnosis by another name.
        recurring = len(values) * _VISITS_PER_VALUE <= pairs.total()
        if len(diagnoses) > 1 and len(pairs) == len(values) and recurring:
            return "gives the diagnosis away"
        return None

    def _counts_rows(self, column: str) -> bool:
        texts = [row.cells.get(column, "") for row in self.table.rows]
        if len(texts) < 2 * _VISITS_PER_VALUE:
            return False
        if not all(text.isdecimal() and len(text) < 19 for text in texts):
            return False
        return all(later == earlier + 1 for earlier, later in pairwise(sorted(map(int, texts))))

    def _encode(self, block: str, column: str) -> Features:
        texts = [row.value(column) for row in self.rows]
        for role in ("sex", "handedness"):
            if column == self.standard.get(role):
                return _indicators(column, [getattr(visit, role) for visit in self.visits])
        if column == self.standard.get("age"):
            return {column: [visit.age for visit in self.visits]}
        known = set(filter(None, texts))
        numeric = any(map(is_number, known))
        genotypes = known and all(map(_GENOTYPE.fullmatch, known))
        if genotypes and (not numeric or "apoe" in (block, name_key(column))):
            return _alleles(column, texts)
        if numeric or not known:
            return {column: self.table.numbers(column, self.rows, self.problems)}
        spelling = usual_spellings(filter(None, texts))
        categories = len(set(spelling.values()))
        if categories > MAX_CATEGORIES or categories == len(texts) >= _VISITS_PER_VALUE:
            self.problems.add(
                f"block {block}: {quoted(column)} holds {categories} different texts, "
                f"such as {quoted(min(known))}",
                f"A feature is a plain number, or one of at most {MAX_CATEGORIES} categories. "
                "Correct the column, or take it out of `cohort.blocks`.",
            )
            return {}
        return _indicators(column, [spelling[text] if text else None for text in texts])


def _alleles(column: str, texts: list[str | None]) -> Features:
    matches = [_GENOTYPE.fullmatch(text or "") for text in texts]
    return {
        f"{column}_allele{position}": [float(pick(m.groups())) if m else None for m in matches]
        for position, pick in ((1, min), (2, max))
    }


def _indicators(column: str, texts: list[str | None]) -> Features:
    categories = sorted(set(filter(None, texts)), key=str.casefold)
    # Of two categories, either says it all.
    return {
        f"{column}={category}": [float(text == category) if text else None for text in texts]
        for category in (categories[1:] if len(categories) == 2 else categories)
    }
