"""Which diagnoses are told apart. Light enough for the Snakefile to import."""

import hashlib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from alzflow.cohort.stages import severity, stage
from alzflow.errors import InputError

PROTOCOLS = ("nested", "published")
MAX_DIAGNOSES_TO_PAIR = 10


@dataclass(frozen=True)
class Task:
    """Two or more diagnoses, the positive class first. `diagnoses` are the cohort's, if known."""

    classes: tuple[str, ...]
    diagnoses: frozenset[str] = field(default=frozenset(), compare=False)

    def members(self, name: str) -> list[str]:
        """What a class joins. If somebody's diagnosis is `AD+LBD`, that class joins nothing."""
        return [name] if name in self.diagnoses else parts(name)

    @property
    def name(self) -> str:
        return " vs ".join(self.classes)

    @property
    def slug(self) -> str:
        """A file name that no other task shares, even where file names ignore case."""
        readable = "-vs-".join(re.sub("[^A-Za-z0-9]", "", name)[:20] for name in self.classes[:3])
        digest = hashlib.sha256("\0".join(self.classes).encode()).hexdigest()
        return f"{readable}-{digest[:6]}".lstrip("-")

    def shortfall(self, counts: Mapping[str, int], folds: int) -> str | None:
        """Why the task cannot run with these numbers of people per diagnosis, if it cannot."""
        if all(counts.get(name, 0) >= folds for name in self.classes):
            return None
        found = ", ".join(f"{counts.get(name, 0)} {name}" for name in self.classes)
        return f"too few people ({found}): {folds} folds need {folds} of each"


def parts(name: str) -> list[str]:
    """The classes that a name like `MCI+CN` joins. `A+` is one class."""
    joined = name.split("+")
    return joined if all(joined) else [name]


def choose_tasks(
    asked: Sequence[Sequence[str]] | None,
    own: Sequence[Task],
    diagnoses: Iterable[str],
    derived: Collection[str] = (),
) -> list[Task]:
    """The user's tasks; else the paper's own, if they suit the cohort; else every pair.

    `derived` are the classes that the visits give beyond the baseline diagnoses.
    """
    present = set(diagnoses)
    known = present.union(derived)
    listing = ", ".join(sorted(present)[: MAX_DIAGNOSES_TO_PAIR + 1]) or "none"
    if asked:
        tasks = list(dict.fromkeys(Task(tuple(map(str, classes))) for classes in asked))
        for task in tasks:
            if len(set(task.classes)) < max(len(task.classes), 2):
                raise InputError(f"config.yaml: the task '{task.name}' needs different diagnoses.")
            named = {part for name in set(task.classes) - known for part in parts(name)}
            if unknown := sorted(named - known):
                raise InputError(
                    f"config.yaml: `tasks` names '{unknown[0]}', which nobody has at baseline. "
                    f"Use the cohort's diagnoses: {', '.join([listing, *sorted(derived)])}."
                )
        return tasks
    if _suit(own, known):
        return [Task(tuple(_as_held(name, present) for name in task.classes)) for task in own]
    if not 2 <= len(present) <= MAX_DIAGNOSES_TO_PAIR:
        raise InputError(
            f"Tasks are made from 2 to {MAX_DIAGNOSES_TO_PAIR} diagnoses, and the cohort has "
            f"{len(present)} at baseline ({listing}). In config.yaml, point "
            "`cohort: columns: diagnosis` at the right column, or list the `tasks`."
        )
    worst_first = sorted(present, key=lambda name: (-severity(name), -_code(name), name))
    return [Task(pair) for pair in combinations(worst_first, 2)]


def _suit(own: Sequence[Task], known: set[str]) -> bool:
    """One of the tasks can run, and they have a place for the cohort's MCI."""
    usable = {name for task in own for name in task.classes if known.intersection(parts(name))}
    placed = {part for name in usable for part in parts(name)} & known
    if "MCI" in known and not any("MCI" in name for name in placed):
        return False
    return any(usable.issuperset(task.classes) for task in own)


def _as_held(name: str, present: set[str]) -> str:
    """A union, named by what it holds here: `MCI+CN` is `EMCI+LMCI+CN` in a cohort that has those
    for MCI, and `CN` in one without MCI."""
    if len(joined := parts(name)) == 1:
        return name
    held = []
    for part in joined:
        alike = sorted(other for other in present if stage(other) == stage(part))
        held += [part] if part in present else alike
    return "+".join(held)


def _code(diagnosis: str) -> float:
    """Numeric codes and ratings rise with the disease."""
    return float(diagnosis) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", diagnosis) else 0.0
