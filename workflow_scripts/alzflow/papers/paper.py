"""What a paper's `entry` module declares. Light enough for the Snakefile to import."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from alzflow.evaluation.tasks import Task
from alzflow.papers import classes
from alzflow.papers.selection import Admission, Place


def _listed_blocks(settings: Mapping[str, Any], available: Collection[str]) -> list[str]:
    return settings["blocks"]


@dataclass(frozen=True)
class Paper:
    """`folds` and `repeats` are the nested protocol's defaults.

    `wanted_blocks` is given the paper's settings and the cohort's blocks; those that it names and
    the cohort lacks are reported as absent. `at_baseline` holds the settings under which the
    paper sees baseline data alone. A cluster shares out the folds of the `split` protocols. Every
    share makes the plan anew, so a protocol that does most of its work there is better left whole.
    `check` is given the settings and the cohort's classes, and raises InputError at a mismatch.
    """

    title: str
    citation: str
    tasks: tuple[Task, ...]
    folds: int = 5
    repeats: int = 5
    place: Place = classes.place
    wanted_blocks: Callable[[Mapping[str, Any], Collection[str]], list[str]] = _listed_blocks
    complete_cases: bool = True
    at_baseline: Mapping[str, Any] = field(default_factory=dict)
    split: tuple[str, ...] = ("nested",)
    check: Callable[[Mapping[str, Any], Collection[str]], None] = lambda settings, known: None

    def admission(self, settings: Mapping[str, Any], protocol: str) -> Admission:
        return Admission(self.place, settings, protocol, self.complete_cases)
