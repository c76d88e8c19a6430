"""The settings that narrow a cohort. Each keeps or drops a participant with all their visits."""

from collections.abc import Collection, Mapping
from pathlib import Path

from alzflow.cohort.adni.timeline import Key
from alzflow.cohort.entries import NOT_LISTED, only_listed, read_participants
from alzflow.cohort.index import Exclusion, Visit
from alzflow.cohort.problems import Problems

_LABELS = {"phase": "phase", "amyloid": "amyloid status", "field_strength": "field strength"}


class Selection:
    def __init__(self, visits: Mapping[Key, Visit], notes: list[str]) -> None:
        self.visits = dict(visits)
        self.exclusions: list[Exclusion] = []
        self._everyone = visits
        self._notes = notes

    @property
    def baselines(self) -> dict[int, Visit]:
        return {rid: visit for (rid, month), visit in self.visits.items() if month == 0}

    def by_list(self, path: Path, names: Mapping[int, str], problems: Problems) -> None:
        """The file lists PTIDs or RIDs."""
        headings = ("participant", "PTID", "RID", "Subject", "subject_id")
        listed = read_participants(path, headings, problems)
        rids = {text: _roster_number(text) for text in listed}
        wanted = set(rids.values())
        self._drop({rid: NOT_LISTED for rid, _ in self.visits if rid not in wanted})
        self.exclusions += [only_listed(text) for text in sorted(listed) if rids[text] not in names]

    def by_baseline(self, field: str, wanted: Collection | None, recorded: bool = False) -> None:
        """`recorded` says that the download gives the field, even if no visit has kept it."""
        if not wanted:
            return
        label = _LABELS[field]
        if not recorded and not any(getattr(v, field) for v in self._everyone.values()):
            self._notes.append(f"The filter on {label} is skipped, as the download gives none.")
            return
        baselines, asked = self.baselines, " or ".join(map(str, wanted))
        reasons = {}
        for rid, _ in self.visits:
            value = getattr(baselines.get(rid), field, None)
            if value not in wanted:
                found = f"is {value}, not" if value else "is not known to be"
                reasons[rid] = f"Filtered by {label}", f"the baseline's {label} {found} {asked}"
        self._drop(reasons)

    def _drop(self, reasons: Mapping[int, tuple[str, str]]) -> None:
        for key in [key for key in self.visits if key[0] in reasons]:
            visit, (cause, reason) = self.visits.pop(key), reasons[key[0]]
            self.exclusions.append(
                Exclusion(
                    visit.participant,
                    visit.month,
                    "filter",
                    "visit",
                    reason,
                    cause,
                    visit.diagnosis,
                )
            )


def _roster_number(text: str) -> int | None:
    digits = text.rpartition("_")[2].removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None
