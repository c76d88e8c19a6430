"""The standard columns: where a table has them, and what their cells mean."""

import re
from collections.abc import Mapping, Sequence

from alzflow.cohort.cells import number, spelling_key
from alzflow.cohort.problems import Problems, quoted, suggestion
from alzflow.cohort.tables import Row, Table

REQUIRED = ("participant", "diagnosis")
COVARIATES = ("age", "sex", "education", "handedness", "icv")
MODALITIES = ("t1", "pet")
STANDARD = (*REQUIRED, "month", *COVARIATES, "site", *MODALITIES, "freesurfer")
LAST_MONTH = 999

_CODES: dict[str, dict[str, str | None]] = {
    "sex": {
        **dict.fromkeys(["f", "female", "woman", "w"], "F"),
        **dict.fromkeys(["m", "male", "man"], "M"),
        **dict.fromkeys(["o", "other", "u", "unknown"]),
    },
    "handedness": {
        **dict.fromkeys(["r", "right", "right-handed"], "R"),
        **dict.fromkeys(["l", "left", "left-handed"], "L"),
        **dict.fromkeys(["a", "ambidextrous", "both", "mixed"], "A"),
        **dict.fromkeys(["u", "unknown"]),
    },
}
# Wide enough for any real value; they catch codes for "missing" such as -4 and 999.
_RANGES = {"age": (0, 130), "education": (0, 60), "icv": (0.1, 1e7)}
_COLUMNS_SHOWN = 12
_UNDIAGNOSED = " People who are only to be predicted need none: set `cohort: {undiagnosed: true}`."


def expected_names(mapping: Mapping[str, str | None]) -> list[str]:
    return [name for standard in STANDARD if (name := mapping.get(standard, standard))]


def find_columns(
    table: Table, mapping: Mapping[str, str | None], problems: Problems, required: Sequence[str]
) -> dict[str, str]:
    """Map standard names to the table's own. A name mapped to None is not read."""
    found: dict[str, str] = {}
    shown = ", ".join(map(quoted, table.columns[:_COLUMNS_SHOWN]))
    shown += " and more" * (len(table.columns) > _COLUMNS_SHOWN)
    claimed = {table.find(name) for name in mapping.values() if name}
    for standard in STANDARD:
        name = mapping.get(standard, standard)
        column = table.find(name) if name else None
        if column and (standard in mapping or column not in claimed):
            found[standard] = column
        elif standard in required or mapping.get(standard):
            problems.add(
                f"no column is named {quoted(name or standard)}"
                + suggestion(name or standard, table.columns),
                "Name your own columns in the settings, as in `cohort: {columns: {participant: "
                f"Subject, diagnosis: Group}}}}`. The table has {shown}."
                + _UNDIAGNOSED
                * (standard == "diagnosis"),
            )
    for standard in REQUIRED:
        for other, column in found.items():
            if other not in (standard, "participant") and column == found.get(standard):
                problems.add(
                    f"the column {quoted(column)} is both the {standard} and the {other}",
                    "Correct `cohort.columns`.",
                )
    return found


def read_month(text: str) -> int | None:
    """Months since baseline, from 6, 6.0, m06 or bl; None if it is none of these."""
    if text.lower() in ("bl", "baseline"):
        return 0
    month = number(re.sub(r"^[mM]|,0+$", "", text), ".")
    if month is None or not month.is_integer() or not 0 <= month <= LAST_MONTH:
        return None
    return int(month)


def read_covariate(
    table: Table, standard: str, column: str, rows: Sequence[Row], problems: Problems
) -> Sequence[float | str | None]:
    ignore = f"or set `cohort: {{columns: {{{standard}: null}}}}` to go without it."
    if standard in _CODES:
        return _read_codes(standard, column, rows, problems, ignore)
    if standard == "age":  # as BIDS data sets write the oldest
        rows = [Row(r.place, {column: "89"}) if r.value(column) == "89+" else r for r in rows]
    values = table.numbers(column, rows, problems)
    known = [
        (value, row.place) for value, row in zip(values, rows, strict=True) if value is not None
    ]
    low, high = _RANGES[standard]
    for value, place in known:
        if not low <= value <= high:
            problems.add(
                f"{place}: {column} is {value:g}, outside {low:g} to {high:g}",
                f"Correct the {standard}, leave the cell empty if it is missing, {ignore}",
            )
    if standard == "icv" and known and max(known)[0] > 20 * min(known)[0] > 0:
        (least, least_place), (most, most_place) = min(known), max(known)
        problems.add(
            f"{column} is {least:g} at {least_place}, but {most:g} at {most_place}",
            "Give every intracranial volume in the same unit.",
        )
    return values


def _read_codes(
    standard: str, column: str, rows: Sequence[Row], problems: Problems, ignore: str
) -> list[str | None]:
    codes = _CODES[standard]
    letters = " or ".join(dict.fromkeys(filter(None, codes.values())))
    # 0 and 1 mean nothing by themselves, but do under the heading "male" or "female".
    if standard == "sex" and column.lower() in ("male", "female"):
        yes, no = ("M", "F") if column.lower() == "male" else ("F", "M")
        codes = codes | dict.fromkeys(["1", "1.0", "true"], yes)
        codes |= dict.fromkeys(["0", "0.0", "false"], no)
    texts = [row.value(column) or "" for row in rows]
    for row, text in zip(rows, texts, strict=True):
        if text and spelling_key(text) not in codes:
            problems.add(
                f"{row.place}: {column} is {quoted(text)}",
                f"Write the {standard} as {letters} (studies differ in their codes), {ignore}",
            )
    return [codes.get(spelling_key(text)) for text in texts]
