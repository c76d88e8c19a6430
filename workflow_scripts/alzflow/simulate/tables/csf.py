"""The CSF tables of both assays."""

from collections.abc import Iterator, Sequence

from alzflow.simulate.measures import ELECSYS_LIMITS, Record
from alzflow.simulate.tables.rows import Row, Tables

COLUMNS = {"abeta42": "ABETA", "tau": "TAU", "ptau": "PTAU"}
_IN_COMMENTS = {"abeta42": "Abeta42", "tau": "Tau", "ptau": "PTau"}
# Each batch, and how far its rescaled values lie from the median.
_BATCHES = {"UPENNBIOMK": 0.94, "MEDIAN": 1, "UPENNBIOMK2": 1.06}


def csf_tables(records: Sequence[Record], old: bool) -> Tables:
    yield "UPENNBIOMK_MASTER", [row for r in records if r.measures.alzbio3 for row in _master(r)]
    sampled = [record for record in records if record.measures.elecsys]
    if old:
        yield "UPENNBIOMK9_04_19_17", list(map(_batch_nine, sampled))
    else:
        yield "UPENNBIOMK_ROCHE_ELECSYS", list(map(_roche, sampled))


def censored(record: Record) -> Row:
    """The Elecsys columns, with text such as >1700 for a value outside the assay's range."""
    values = record.measures.elecsys
    return {COLUMNS[name]: _beyond(name, value) or value for name, value in values.items()}


def _beyond(name: str, value: float) -> str | None:
    low, high = ELECSYS_LIMITS[name]
    return f"<{low}" if value < low else f">{high}" if value > high else None


def _master(record: Record) -> Iterator[Row]:
    for batch, factor in _BATCHES.items():
        values = {COLUMNS[name]: value * factor for name, value in record.measures.alzbio3.items()}
        yield {
            "RID": record.person.rid,
            "VISCODE": record.visit.month_code,
            "BATCH": batch,
            "DRAWDTE": record.visit.day,
            **{column: round(value, 1) for column, value in values.items()},
            **{f"{column}_RAW": round(value * 1.2, 1) for column, value in values.items()},
        }


def _sample(record: Record) -> Row:
    visit = record.visit
    return {
        "PHASE": visit.slot.phase,
        "RID": record.person.rid,
        "VISCODE2": visit.month_code,
        "EXAMDATE": visit.day,
        "BATCH": "UPENNBIOMK9",
    }


def _batch_nine(record: Record) -> Row:
    return _sample(record) | censored(record)


def _roche(record: Record) -> Row:
    """Here a value outside the range is a number, and only the comment flags it."""
    values = record.measures.elecsys
    flags = [
        _IN_COMMENTS[name] + flag
        for name, value in values.items()
        if (flag := _beyond(name, value))
    ]
    return _sample(record) | {
        "ABETA40": "",
        "ABETA42": values["abeta42"],
        "TAU": values["tau"],
        "PTAU": values["ptau"],
        "COMMENT": ", ".join(flags),
    }
