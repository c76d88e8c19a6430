"""Which visit each row of a table belongs to."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from alzflow.cohort.adni import catalogue
from alzflow.cohort.adni.frame import Frame

# Data joined as one visit lie within this many days of the visit's date.
MAX_DAYS_APART = 90
_DAYS_IN_SIX_MONTHS = 182.625
_BASELINE = ("bl", *catalogue.SCREENING)

# A roster number, and months since baseline.
Key = tuple[int, int]


class Stamp(NamedTuple):
    """A row's visit. `month` is None if the row is at no time point."""

    rid: int
    month: int | None
    code: str
    day: date | None

    @property
    def screening(self) -> bool:
        return self.code in catalogue.SCREENING


class _Written(NamedTuple):
    rid: int
    own_code: str
    shared_code: str
    day: date | None
    phase: str | None


class Timeline:
    """Learns from the tables that list visits what the other tables leave out."""

    def __init__(self, registry: Frame | None, diagnosis_tables: list[Frame]) -> None:
        self._shared_codes: dict[tuple[int, str, str | None], str] = {}
        self._days: dict[tuple[int, str], date] = {}
        self._stamps: dict[Frame, list[Stamp]] = {}
        # Most tables write a visit alike.
        self._stamp = cache(self._work_out_stamp)
        listed = [row for frame in diagnosis_tables for row in _written(frame)]
        if registry:
            done = _took_place(registry)
            listed += [row for row, held in zip(_written(registry), done, strict=True) if held]
        for row in listed:
            if row.own_code and row.shared_code:
                # A later phase can use a baseline's code again, so that says nothing of others.
                first = row.own_code in _BASELINE
                for phase in (row.phase,) if first else (row.phase, None):
                    self._shared_codes.setdefault((row.rid, row.own_code, phase), row.shared_code)
        for row in listed:
            if row.day:
                self._days.setdefault((row.rid, self._code(row)), row.day)

    def stamps(self, frame: Frame) -> list[Stamp]:
        if frame not in self._stamps:
            self._stamps[frame] = list(map(self._stamp, _written(frame)))
        return self._stamps[frame]

    def rows_by_visit(self, frame: Frame) -> dict[Key, list[int]]:
        """Each visit's rows, with the baseline's ahead of the screening's."""
        stamps = self.stamps(frame)
        rows = defaultdict(list)
        for row in sorted(range(len(frame)), key=lambda row: stamps[row].screening):
            rid, month, _, _ = stamps[row]
            if rid and month is not None:
                rows[rid, month].append(row)
        return rows

    def baseline_day(self, rid: int) -> date | None:
        days = (self._days.get((rid, code)) for code in _BASELINE)
        return next(filter(None, days), None)

    def _code(self, row: _Written) -> str:
        code = (
            row.shared_code
            or self._shared_codes.get((row.rid, row.own_code, row.phase))
            or self._shared_codes.get((row.rid, row.own_code, None), row.own_code)
        )
        phase = catalogue.enrolment_phase(row.rid or 1)
        return catalogue.NEWCOMERS_CODES.get(phase, {}).get(code, code)

    def _work_out_stamp(self, row: _Written) -> Stamp:
        code = self._code(row)
        day = row.day or self._days.get((row.rid, code))
        return Stamp(row.rid, self._month(row.rid, code, day), code, day)

    def _month(self, rid: int, code: str, day: date | None) -> int | None:
        if code in _BASELINE:
            return 0
        if re.fullmatch("m[0-9]{1,3}", code):
            return int(code[1:])
        if code in ("", catalogue.FAILED_SCREENING, *catalogue.NO_TIME_POINT):
            return None
        # v06, init and the like: as ADNI derives VISCODE2, but never a baseline.
        baseline = self.baseline_day(rid)
        halves = round((day - baseline).days / _DAYS_IN_SIX_MONTHS) if day and baseline else 0
        return 6 * halves if halves > 0 else None


def _written(frame: Frame) -> Iterator[_Written]:
    codes = frame.words("VISCODE"), frame.words("VISCODE2")
    return map(_Written, frame.rids, *codes, frame.dates(catalogue.DATE), frame.phases)


def _took_place(registry: Frame) -> list[bool]:
    columns = registry.words("RGCONDCT"), registry.words("VISTYPE"), registry.phases
    return [
        conducted not in ("0", "no")
        and kind not in ("not done", catalogue.NOT_DONE.get(phase or ""))
        for conducted, kind, phase in zip(*columns, strict=True)
    ]


def coverage(measured: Iterable[Key], cohort: Collection[Key]) -> tuple[int, int]:
    """How many of the cohort's baselines, and of all its visits, were measured."""
    months = [month for rid, month in measured if (rid, month) in cohort]
    return months.count(0), len(months)
