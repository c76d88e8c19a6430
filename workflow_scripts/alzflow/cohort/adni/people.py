"""What holds for a participant at every visit: name, group, demographics and APOE."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import chain
from typing import Any, TypeVar

from alzflow.cohort.adni import catalogue
from alzflow.cohort.adni.dates import birth_year_and_month, parts
from alzflow.cohort.adni.frame import Frame, roster_number
from alzflow.cohort.adni.schedule import Features, Schedule
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.adni.timeline import Key
from alzflow.cohort.index import Visit

T = TypeVar("T")

_DAYS_IN_A_YEAR = 365.25
_ALLELES = {"2": 2.0, "3": 3.0, "4": 4.0}


def participant_names(frames: Sequence[Frame], imaged: Iterable[str]) -> dict[int, str]:
    """The PTID of everyone in the tables, or the RID where nothing gives a PTID."""
    ptids = [*sorted(imaged), *(ptid for frame in reversed(frames) for ptid in frame.ptids if ptid)]
    known = dict(zip(map(cache(roster_number), ptids), ptids, strict=True))
    rids = dict.fromkeys(chain.from_iterable(frame.rids for frame in frames))
    return {rid: known.get(rid, str(rid)) for rid in rids if rid}


@dataclass(frozen=True)
class People:
    visits: dict[Key, Visit]
    clinical: Features
    apoe: Features


def read_people(tables: Shelf, schedule: Schedule) -> People:
    merged = tables.read(catalogue.ADNIMERGE)
    frames = [frame for frame in (tables.read(catalogue.PTDEMOG), merged) if frame]
    orders = {frame: _enrolment_first(frame) for frame in frames}

    def answers(read: Any) -> dict[int, Any]:
        found = (_each_person(frame, read(frame), orders[frame]) for frame in reversed(frames))
        return {rid: value for values in found for rid, value in values.items()}

    sex = answers(lambda frame: frame.codes("PTGENDER", catalogue.DEMOGRAPHIC_CODES["PTGENDER"]))
    hand = answers(lambda frame: frame.codes("PTHAND", catalogue.DEMOGRAPHIC_CODES["PTHAND"]))
    education = answers(lambda frame: frame.numbers("PTEDUCAT"))
    ages = _ages(schedule, answers(_births), answers(lambda frame: frame.numbers("AGE")))
    groups: dict[int, str] = {}
    for frame, column in ((tables.read(catalogue.ARM), "ARM"), (merged, "DX_bl")):
        if frame:
            groups |= _each_person(frame, frame.codes(column, catalogue.GROUP_CODES[column]))

    visits = {
        (rid, month): Visit(
            schedule.names[rid],
            month,
            visit.diagnosis,
            ages.get((rid, month)),
            sex.get(rid),
            education.get(rid),
            hand.get(rid),
            site=schedule.names[rid].rpartition("_S_")[0] or None,
            date=visit.day.isoformat() if visit.day else None,
            phase=visit.phase,
            group=groups.get(rid),
        )
        for (rid, month), visit in schedule.visits.items()
    }
    constant = {
        "male": {rid: float(value == "M") for rid, value in sex.items()},
        "education": education,
        "left_handed": {rid: float(value == "L") for rid, value in hand.items()},
    }
    for name, flag in catalogue.DEMOGRAPHIC_FLAGS.items():
        # Marriages begin and end, so a later phase's answer says nothing of the baseline.
        read = _flags_at_enrolment if name == "married" else _flags
        constant[name] = answers(lambda frame, read=read, flag=flag: read(frame, *flag))
    clinical = {"age": ages} | _at_every_visit(constant, schedule)
    return People(visits, clinical, _at_every_visit(_apoe(tables), schedule))


def _each_person(
    frame: Frame, values: Sequence[T | None], order: Sequence[int] | None = None
) -> dict[int, T]:
    """Each person's first known value."""
    rows = reversed(order or range(len(frame)))
    return {frame.rids[row]: value for row in rows if (value := values[row]) is not None}


def _enrolment_first(frame: Frame) -> list[int]:
    phases = [*catalogue.PHASES, None]
    days = frame.dates(catalogue.DATE)
    return sorted(
        range(len(frame)), key=lambda row: (phases.index(frame.phases[row]), days[row] or date.max)
    )


def _at_every_visit(features: dict[str, dict[int, float]], schedule: Schedule) -> Features:
    return {
        name: {key: values[key[0]] for key in schedule.visits if key[0] in values}
        for name, values in features.items()
    }


def _flags(frame: Frame, column: str, yes: str, unknown: str) -> list[float | None]:
    def flag(text: str) -> float | None:
        given = set(re.split(r" *[|:] *", text)) - set(unknown.split(","))
        return float(not given.isdisjoint(yes.split(","))) if given else None

    texts = frame.words(column)
    flags = {text: flag(text) if text else None for text in set(texts)}
    return [flags[text] for text in texts]


def _flags_at_enrolment(frame: Frame, column: str, yes: str, unknown: str) -> list[float | None]:
    rows = zip(_flags(frame, column, yes, unknown), frame.rids, frame.phases, strict=True)
    return [
        flag if rid and phase in (None, catalogue.enrolment_phase(rid)) else None
        for flag, rid, phase in rows
    ]


def _births(frame: Frame) -> list[date | None]:
    """The middle of the month of birth, or of the year."""
    whole, years = (
        frame.parsed(column, birth_year_and_month, "a year or month of birth")
        for column in ("PTDOB", "PTDOBYY")
    )
    months = frame.codes("PTDOBMM", {f"{m:0{width}}": m for m in range(1, 13) for width in (1, 2)})
    births: list[date | None] = []
    for both, year, month in zip(whole, years, months, strict=True):
        # PTDOBYY can be a date on 1 January, whose month means nothing.
        if born := both or (year and (year[0], month)):
            births.append(date(born[0], born[1], 15) if born[1] else date(born[0], 7, 1))
        else:
            births.append(None)
    return births


def _ages(
    schedule: Schedule, births: dict[int, date], at_baseline: dict[int, float]
) -> dict[Key, float]:
    ages = {}
    for (rid, month), visit in schedule.visits.items():
        planned = timedelta(days=month / 12 * _DAYS_IN_A_YEAR)
        start = schedule.timeline.baseline_day(rid)
        day = visit.day or (start + planned if start else None)
        if rid in births and day:
            ages[rid, month] = round((day - births[rid]).days / _DAYS_IN_A_YEAR, 2)
        elif rid in at_baseline:
            elapsed = day - start if day and start else planned
            ages[rid, month] = round(at_baseline[rid] + elapsed.days / _DAYS_IN_A_YEAR, 2)
    return ages


def _apoe(tables: Shelf) -> dict[str, dict[int, float]]:
    """The two alleles. ADNIMERGE has only the count of e4, from which they do not follow."""
    if frame := tables.read(catalogue.APOERES):
        old = zip(frame.codes("APGEN1", _ALLELES), frame.codes("APGEN2", _ALLELES), strict=True)
        new = frame.parsed("GENOTYPE", _genotype, "a genotype like 3/4")
        pairs = [
            pair or ([a, b] if a and b else None) for pair, (a, b) in zip(new, old, strict=True)
        ]
        people = _each_person(frame, pairs)
        return {
            "allele1": {rid: min(pair) for rid, pair in people.items()},
            "allele2": {rid: max(pair) for rid, pair in people.items()},
        }
    if frame := tables.read(catalogue.ADNIMERGE):
        return {"e4_count": _each_person(frame, frame.numbers("APOE4"))}
    return {}


def _genotype(text: str) -> list[float] | None:
    # A spreadsheet takes 3/4 for a date. Whichever way it did so, the day and month are 3 and 4.
    numbers, month = parts(text)
    alleles = [str(n) for n in [month, *map(int, numbers)] if n is not None and n < 13]
    if len(alleles) != 2 or not set(alleles) <= set(_ALLELES):
        return None
    return [_ALLELES[allele] for allele in alleles]
