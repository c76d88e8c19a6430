"""What became of each participant after baseline."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from alzflow.cohort.index import Visit
from alzflow.cohort.stages import DEMENTIA, stage


@dataclass(frozen=True)
class Outcome:
    """An event's month is that of the first visit to show it, and None if no visit does."""

    participant: str
    baseline_diagnosis: str
    last_diagnosis: str
    follow_up_months: int
    # A later stage than at baseline.
    conversion_month: int | None
    # An earlier stage than at the visit before.
    reversion_month: int | None
    dementia_month: int | None
    # The last visit, before any dementia, whose diagnosis shows that there was none.
    dementia_free_month: int | None

    def dementia_within(self, months: int) -> bool | None:
        """None if the visits cannot tell: short follow-up is not stability."""
        if self.dementia_month is not None and self.dementia_month <= months:
            return True
        if self.dementia_free_month is not None and self.dementia_free_month >= months:
            return False
        return None


def outcomes(visits: Iterable[Visit]) -> list[Outcome]:
    """One for each participant who has a baseline."""
    people = defaultdict(list)
    for visit in sorted(visits, key=lambda visit: (visit.participant, visit.month)):
        people[visit.participant].append(visit)
    return [_outcome(own) for own in people.values() if own[0].month == 0]


def _outcome(visits: list[Visit]) -> Outcome:
    first, last = visits[0], visits[-1]
    start = stage(first.diagnosis)
    course = [(v.month, known) for v in visits if (known := stage(v.diagnosis)) is not None]
    worse = (month for month, now in course if start is not None and now > start)
    better = (month for (_, before), (month, now) in pairwise(course) if now < before)
    dementia = next((month for month, now in course if now == DEMENTIA), None)
    free = (month for month, _ in course if dementia is None or month < dementia)
    return Outcome(
        first.participant,
        first.diagnosis,
        last.diagnosis,
        last.month,
        next(worse, None),
        next(better, None),
        dementia,
        max(free, default=None),
    )
