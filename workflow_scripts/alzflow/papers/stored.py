"""The stored result of one paper, task and protocol."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task
from alzflow.files import read_json, write_json

FORMAT = 1


@dataclass
class Fit:
    """`skipped` says why a task did not run. `predictions` is a table, by column."""

    path: Path
    classes: list[str]
    protocol: str
    blocks: list[str]
    absent_blocks: list[str]
    participants: list[str]
    counts: dict[str, int]
    left_out: dict[str, str]
    skipped: str | None
    notes: list[str] = field(default_factory=list)
    headline: dict[str, str] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    predictions: dict[str, list] = field(default_factory=dict)
    # The class of each of `participants`.
    labels: list[str] = field(default_factory=list)

    @property
    def task(self) -> Task:
        return Task(tuple(self.classes))

    @property
    def design(self) -> str | None:
        """Its repeats and folds, in words."""
        if not self.predictions:
            return None
        repeats, folds = max(self.predictions["repeat"]), max(self.predictions["fold"])
        return f"{repeats} \N{MULTIPLICATION SIGN} {folds} folds"

    def image(self, name: str) -> Path:
        return self.path.with_name(f"{self.path.stem}_{name}.nii.gz")

    def save(self) -> None:
        content = {part.name: getattr(self, part.name) for part in fields(self)[1:]}
        write_json(self.path, {"format": FORMAT, **content})

    @classmethod
    def load(cls, path: Path) -> Self:
        content = read_json(path)
        if content.pop("format") > FORMAT:
            raise InputError(f"{path} comes from a newer alzflow. Upgrade, or delete the file.")
        return cls(path, **content)


def by_sample(fits: Sequence[Fit]) -> list[tuple[str, Fit]]:
    """One fit of a task, as `both`, where its protocols have the same people. Else each one."""
    listed = []
    for task in dict.fromkeys(fit.task for fit in fits):
        own = [fit for fit in fits if fit.task == task]
        samples = [(fit.participants, fit.counts, fit.left_out, fit.skipped) for fit in own]
        if all(sample == samples[0] for sample in samples):
            listed.append(("both", own[0]))
        else:
            listed += [(fit.protocol, fit) for fit in own]
    return listed
