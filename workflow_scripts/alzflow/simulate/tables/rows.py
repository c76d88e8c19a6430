"""What all tables share in each layout: names, common columns and missing values."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from alzflow.simulate.measures import Record
from alzflow.simulate.people import Person
from alzflow.simulate.schedule import LATE_PHASES, Slot

Row = dict[str, Any]
# A table's name, without prefix or download date, and its rows.
Tables = Iterator[tuple[str, list[Row]]]
NOT_COLLECTED, CONFIRMED_MISSING = -4, -1
PREFIX = "All_Subjects_"
DOWNLOADED = "_02Mar2026"


@dataclass(frozen=True)
class Occasion:
    """When a form was filled in."""

    person: Person
    slot: Slot
    month_code: str
    day: date


def at_visit(record: Record) -> Occasion:
    return Occasion(record.person, record.visit.slot, record.visit.month_code, record.visit.day)


def at_screening(person: Person) -> Occasion:
    return Occasion(person, person.plan.screening, "sc", person.screened)


def screening_or_visit(record: Record) -> Occasion:
    """For the tests that decide on enrolment, which are not given again at baseline."""
    return at_visit(record) if record.visit.month else at_screening(record.person)


def form(occasion: Occasion, old: bool, fields: Row, date_column: str = "VISDATE") -> Row:
    """A row of a clinical table, in which None becomes the phase's code for a missing value."""
    person, phase = occasion.person, occasion.slot.phase
    entered = occasion.day + timedelta(11)
    absent = "" if phase in LATE_PHASES else NOT_COLLECTED
    fields = {name: absent if value is None else value for name, value in fields.items()}
    visit = {"VISCODE": occasion.slot.code, "VISCODE2": occasion.month_code}
    entry = {"USERDATE": entered, "USERDATE2": ""}
    stamp = {"update_stamp": f"{entered} 00:00:00.0"}
    site = person.site - 900
    if old:
        who = {"Phase": phase, "ID": None, "RID": person.rid, "SITEID": site}
        return who | visit | entry | {"EXAMDATE": occasion.day} | fields | stamp
    who = {"PHASE": phase, "PTID": person.ptid, "RID": person.rid}
    checks = {"DD_CRF_VERSION_LABEL": "", "LANGUAGE_CODE": "e", "HAS_QC_ERROR": 0}
    bookkeeping = {"ID": None, "SITEID": site} | entry | checks | stamp
    return who | visit | {date_column: occasion.day} | fields | bookkeeping


def file_name(table: str, old: bool) -> str:
    return f"{table}.csv" if old else f"{PREFIX}{table}{DOWNLOADED}.csv"


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    """Number the rows in their `ID` column, if they have one."""
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("x", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, columns, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        for number, row in enumerate(rows, 1):
            writer.writerow(row | {"ID": number} if "ID" in row else row)
