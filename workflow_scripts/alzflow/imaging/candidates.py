"""Trying a visit's ranked images until one passes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from alzflow.cohort.analyze import ScanSource, WithAxes
from alzflow.cohort.pieces import Pieces
from alzflow.imaging.quality import CutOff

Image = TypeVar("Image")
Result = TypeVar("Result")


@dataclass
class Attempt(Generic[Image, Result]):
    """How far one candidate got: `image` once it is read, `result` once it is processed."""

    image: Image | None = None
    result: Result | None = None
    measures: dict[str, float] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    @property
    def progress(self) -> tuple[bool, ...]:
        return not self.failures, self.result is not None, self.image is not None

    def judge(self, measures: Mapping[str, float], cut_offs: Sequence[CutOff]) -> None:
        margins = [(one, one.margin(measures[one.measure])) for one in cut_offs]
        self.failures = [one.failure(measures[one.measure]) for one, left in margins if left < 0]
        self.measures = {**measures, "margin": round(min(left for _, left in margins), 4)}


def source(candidate: Path | Mapping[str, Any]) -> ScanSource:
    """What to read, from a candidate as a rule passes it."""
    if not isinstance(candidate, Path) and "axes" in candidate:
        return WithAxes(_files(candidate["files"]), candidate["axes"])
    return _files(candidate)


def _files(candidate: Path | Mapping[str, Any]) -> Path | Pieces:
    if isinstance(candidate, Path):
        return candidate
    return Pieces(candidate["image"], tuple(candidate["folders"]))


def first_that_passes(
    count: int, attempt: Callable[[int], Attempt[Image, Result]]
) -> tuple[Attempt[Image, Result], dict[str, Any]]:
    """The attempt to keep, and its status. If none passes, it is the first that got furthest."""
    chosen, best = 0, attempt(0)
    reasons = [" ".join(best.failures)]
    for number in range(1, count):
        if not best.failures:
            break
        latest = attempt(number)
        reasons.append(" ".join(latest.failures))
        if latest.progress > best.progress:
            chosen, best = number, latest
    others = {number: reason for number, reason in enumerate(reasons) if number != chosen}
    return best, status(best, chosen, others)


def status(attempt: Attempt, candidate: int, passed_over: Mapping[int, str]) -> dict[str, Any]:
    return {
        "format": 1,
        "candidate": candidate,
        "processed": attempt.result is not None,
        "measures": attempt.measures,
        "failures": attempt.failures,
        "passed_over": [{"candidate": rank, "reason": why} for rank, why in passed_over.items()],
    }
