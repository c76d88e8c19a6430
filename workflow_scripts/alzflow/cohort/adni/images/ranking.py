"""The order in which one visit's images of one modality are tried."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from alzflow.cohort.adni.download import Series
from alzflow.cohort.adni.frame import roster_number
from alzflow.cohort.adni.images.descriptions import Kind
from alzflow.cohort.adni.images.records import Record

MAX_CANDIDATES = 3
_FIRST_RID_AFTER_ADNI1 = 2000
# A screening scan is mostly nearer to baseline than this, and a month-3 scan is not.
_NEAR_DAYS = 60
_UNRATED_QUALITY = 2.5


@dataclass(frozen=True)
class Option:
    series: Series
    kind: Kind
    record: Record
    acquisition: str
    days_from_visit: int
    # Whether it is of a later session than the baseline's first.
    later: bool = False

    @property
    def has_usual_strength(self) -> bool:
        usual = 1.5 if roster_number(self.series.participant) < _FIRST_RID_AFTER_ADNI1 else 3.0
        return self.record.field_strength == usual


# In order of weight: what the loser is told, and a value of which the lowest wins.
_CRITERIA: dict[str, Callable[[Option], Any]] = {
    "is of the baseline's first session": lambda o: o.later,
    "is nearer to the visit's date": lambda o: o.days_from_visit > _NEAR_DAYS,
    "is at a preferred level of processing": lambda o: o.kind.version,
    "is the one that ADNI selected": lambda o: not o.record.selected,
    "has a better quality rating": lambda o: o.record.quality or _UNRATED_QUALITY,
    "is not accelerated": lambda o: o.kind.accelerated,
    "is not a repeat": lambda o: o.kind.repeat,
    "is nearer in date": lambda o: o.days_from_visit,
    "was acquired first": lambda o: o.series.time,
    "has the lower id": lambda o: (int(o.acquisition[1:]), int(o.series.image[1:])),
}


def rank(
    options: Sequence[Option], wanted_strength: float | None
) -> tuple[list[Option], list[tuple[Option, str]]]:
    """The candidates, best first, and each other option with the reason for passing it over."""
    ordered = sorted(options, key=lambda o: (_strength_order(o, wanted_strength), _values(o)))
    best = ordered[0]
    passed_over, alike = [], []
    for option in ordered:
        if _has_strength_of(best, option):
            alike.append(option)
        else:
            reason = f"{best.series.image} is at {best.record.field_strength:g} T"
            passed_over.append((option, reason))
    # When a scan fails, another acquisition has a better chance than another copy of the same.
    copies: Counter[str] = Counter()
    turn = {}
    for option in alike:
        turn[option.series.image] = copies[option.acquisition]
        copies[option.acquisition] += 1
    alike.sort(key=lambda option: turn[option.series.image])
    for option in alike[MAX_CANDIDATES:]:
        reason = next(name for name, value in _CRITERIA.items() if value(best) != value(option))
        passed_over.append((option, f"{best.series.image} {reason}"))
    return alike[:MAX_CANDIDATES], passed_over


def _values(option: Option) -> list[Any]:
    return [value(option) for value in _CRITERIA.values()]


def _strength_order(option: Option, wanted: float | None) -> tuple[bool, bool, bool]:
    strength = option.record.field_strength
    return bool(wanted and strength != wanted), not option.has_usual_strength, strength is None


def _has_strength_of(best: Option, option: Option) -> bool:
    """The visit's field strength must hold whichever candidate is used in the end."""
    if option.record.field_strength or not best.record.field_strength:
        return option.record.field_strength == best.record.field_strength
    # An hour or two cannot be two sessions on two scanners.
    return abs(option.series.time - best.series.time).total_seconds() < 2 * 3600
