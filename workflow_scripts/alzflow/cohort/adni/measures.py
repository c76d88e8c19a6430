"""Test scores, history, vital signs and laboratory results at each visit."""

import re
from collections import defaultdict
from collections.abc import Mapping

from alzflow.cohort.adni import measure_catalogue
from alzflow.cohort.adni.frame import Frame
from alzflow.cohort.adni.measure_catalogue import Measure
from alzflow.cohort.adni.schedule import Features, Schedule, first_value
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.adni.timeline import Key

SPECS = (
    *(table.spec for table in measure_catalogue.MEASURE_TABLES),
    measure_catalogue.LABDATA,
    measure_catalogue.LONG_LABDATA,
)
# More than any measurement has, and few enough that pounds and kilograms give one number.
_DECIMALS = 4


def read_measures(tables: Shelf, schedule: Schedule) -> dict[str, Features]:
    blocks: dict[str, Features] = {"clinical": {}, "cognitive": {}}
    for table in measure_catalogue.MEASURE_TABLES:
        if frame := tables.read(table.spec):
            for measure in table.measures:
                if all(map(frame.has, measure.columns)):
                    known = blocks[table.block].setdefault(measure.name, {})
                    _fill(known, _values(frame, measure), schedule.rows(frame))
    if frame := tables.read(measure_catalogue.LABDATA):
        for column in frame.columns:
            if re.fullmatch(measure_catalogue.LAB_TEST, column, re.IGNORECASE):
                known = blocks["clinical"].setdefault(f"lab_{column.upper()}", {})
                _fill(known, frame.results(column, words=True), schedule.rows(frame))
    if frame := tables.read(measure_catalogue.LONG_LABDATA):
        blocks["clinical"] |= _long_laboratory(frame, schedule)
    return blocks


def _fill(
    known: dict[Key, float], values: list[float | None], visits: Mapping[Key, list[int]]
) -> None:
    for key, rows in visits.items():
        if key not in known and (value := first_value(values, rows)) is not None:
            known[key] = value


def _values(frame: Frame, measure: Measure) -> list[float | None]:
    def read(column: str) -> list[float | None]:
        if measure.codes:
            return frame.codes(column, measure.codes)
        return frame.numbers(column, measure.signed)

    columns = list(map(read, measure.columns))
    if measure.formula:
        values = [
            None if None in parts else measure.formula(*parts)
            for parts in zip(*columns, strict=True)
        ]
    elif measure.unit:
        frame.require(measure.unit[0])
        values = [
            convert(value) if convert and value is not None else None
            for value, convert in zip(columns[0], frame.codes(*measure.unit), strict=True)
        ]
    else:
        return columns[0]
    if measure.possible:
        low, high = measure.possible
        faults = {
            row: f"{measure.name} comes to {value:.1f}, outside {low} to {high}"
            for row, value in enumerate(values)
            if value is not None and not low <= value <= high
        }
        frame.note_as_missing(faults)
        values = [None if row in faults else value for row, value in enumerate(values)]
    return [None if value is None else round(value, _DECIMALS) for value in values]


def _long_laboratory(frame: Frame, schedule: Schedule) -> Features:
    tests = frame.text("TestID")
    columns = [frame.results(name, words=True) for name in measure_catalogue.LONG_LAB_RESULTS]
    visits: dict[str, dict[Key, list[int]]] = defaultdict(dict)
    for key, rows in schedule.rows(frame).items():
        for row in rows:
            if test := tests[row]:
                visits[test.upper()].setdefault(key, []).append(row)
    features = {}
    for test in sorted(visits):
        options: list[dict[Key, float]] = [{} for _ in columns]
        for known, values in zip(options, columns, strict=True):
            _fill(known, values, visits[test])
        features[f"urmc_{test}"] = max(options, key=len)
    return features
