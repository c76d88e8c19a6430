"""The visits that have a diagnosis, and which rows of other tables may be joined to them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from alzflow.cohort.adni import catalogue
from alzflow.cohort.adni.frame import Frame, first_known
from alzflow.cohort.adni.timeline import MAX_DAYS_APART, Key, Timeline
from alzflow.cohort.index import Exclusion

Features = dict[str, dict[Key, float]]

_MEANT_TO_HAVE_NO_MONTH = (catalogue.FAILED_SCREENING, *catalogue.NO_TIME_POINT)


@dataclass(frozen=True)
class Diagnosed:
    diagnosis: str
    day: date | None
    phase: str | None


class Schedule:
    """`diagnosis_tables` are in order of trust. `others` show who else came to a visit."""

    def __init__(
        self,
        timeline: Timeline,
        diagnosis_tables: list[Frame],
        others: list[Frame],
        names: Mapping[int, str],
    ) -> None:
        self.timeline = timeline
        self.names = names
        self.visits: dict[Key, Diagnosed] = {}
        self.exclusions: list[Exclusion] = []
        self._rows = {frame: timeline.rows_by_visit(frame) for frame in diagnosis_tables + others}
        self._joined: dict[Frame, dict[Key, list[int]]] = {}
        self._diagnose(diagnosis_tables)

    def rows(self, frame: Frame) -> dict[Key, list[int]]:
        """Each visit's rows that lie near enough to its date, the baseline's before screening's."""
        if frame not in self._joined:
            stamps = self.timeline.stamps(frame)
            for row, (rid, month, code, _) in enumerate(stamps):
                if rid and month is None and code not in _MEANT_TO_HAVE_NO_MONTH:
                    self._leave_out_unplaced(frame, row, "row")
            joined = self._joined[frame] = {}
            for key, rows in self._rows[frame].items():
                if key not in self.visits:
                    continue
                day = self.visits[key].day
                gaps = [abs((d - day).days) if day and (d := stamps[r].day) else 0 for r in rows]
                near = [row for row, gap in zip(rows, gaps, strict=True) if gap <= MAX_DAYS_APART]
                if near:
                    joined[key] = near
                if len(near) < len(rows):
                    reason = f"{frame.name} has a row dated {max(gaps)} days from the visit"
                    self.leave_out(key, "row", f"Over {MAX_DAYS_APART} days from its visit", reason)
        return self._joined[frame]

    def leave_out(self, key: tuple[int, int | None], item: str, cause: str, reason: str) -> None:
        rid, month = key
        visit = None if month is None else self.visits.get((rid, month))
        diagnosis = visit.diagnosis if visit else None
        self.exclusions.append(
            Exclusion(self.names[rid], month, "source", item, reason, cause, diagnosis)
        )

    def _leave_out_unplaced(self, frame: Frame, row: int, item: str) -> None:
        stamp = self.timeline.stamps(frame)[row]
        reason = f"{frame.place(row)}: no table gives the month of the visit {stamp.code!r}"
        self.leave_out((stamp.rid, None), item, "Not at a time point", reason)

    def _diagnose(self, tables: list[Frame]) -> None:
        # Screening ranks last, so that any table's baseline overrules it.
        claims: dict[Key, dict[tuple[bool, int], list[Diagnosed]]] = defaultdict(dict)
        for trust, frame in enumerate(tables):
            stamps = self.timeline.stamps(frame)
            for row, diagnosis in enumerate(self._diagnoses(frame)):
                rid, month, code, day = stamps[row]
                if rid and diagnosis and month is not None:
                    rank = stamps[row].screening, trust
                    claim = Diagnosed(diagnosis, day, frame.phases[row])
                    claims[rid, month].setdefault(rank, []).append(claim)
                elif rid and diagnosis and code != catalogue.FAILED_SCREENING:
                    self._leave_out_unplaced(frame, row, "visit")

        enrolled = self._enrolled()
        for key in sorted({key for rows in self._rows.values() for key in rows}):
            if key[0] not in enrolled:
                continue
            if key not in claims:
                self.leave_out(key, "visit", "No diagnosis", "no diagnosis at this visit")
                continue
            best = claims[key][min(claims[key])]
            if len(diagnoses := sorted({claim.diagnosis for claim in best})) > 1:
                reason = f"the visit's rows say {' and '.join(diagnoses)}"
                self.leave_out(key, "visit", "Diagnoses disagree", reason)
            else:
                self.visits[key] = self._visit(key, best)
        self._leave_out_people(set(self.names) - enrolled, tables)

    def _visit(self, key: Key, claims: list[Diagnosed]) -> Diagnosed:
        day = min((claim.day for claim in claims if claim.day), default=None)
        phase = min((claim.phase for claim in claims if claim.phase), default=None)
        if key[1] == 0:
            day = self.timeline.baseline_day(key[0]) or day
            phase = phase or catalogue.enrolment_phase(key[0])
        return Diagnosed(claims[0].diagnosis, day, phase)

    def _diagnoses(self, frame: Frame) -> list[str | None]:
        columns = [frame.codes(name, codes) for name, codes in catalogue.DIAGNOSIS_CODES.items()]
        groups = frame.codes("DX_bl", catalogue.GROUP_CODES["DX_bl"])
        at_enrolment = [
            catalogue.GROUP_DIAGNOSES[group] if group and stamp.month == 0 else None
            for group, stamp in zip(groups, self.timeline.stamps(frame), strict=True)
        ]
        return first_known([*columns, at_enrolment], len(frame))

    def _enrolled(self) -> set[int]:
        """Since ADNI GO, nothing but the lack of any later visit marks a failed screening."""
        return {
            stamp.rid
            for frame in self._rows
            for stamp in self.timeline.stamps(frame)
            if stamp.month is not None and not stamp.screening
        }

    def _leave_out_people(self, rids: Collection[int], tables: list[Frame]) -> None:
        screened = {
            stamp.rid
            for frame in tables
            for stamp in self.timeline.stamps(frame)
            if stamp.screening or stamp.code == catalogue.FAILED_SCREENING
        }
        for rid in sorted(rids):
            if rid in screened:
                reason = "no table has a baseline or follow-up visit"
                self.leave_out((rid, None), "visit", "Screened, but not enrolled", reason)
            else:
                self.leave_out((rid, None), "visit", "No diagnosis", "no diagnosis at any month")


def first_value(values: list[float | None], rows: Iterable[int]) -> float | None:
    for row in rows:
        if values[row] is not None:
            return values[row]
    return None
