"""Who takes part in a task, and why the others do not. `alzflow check` and the fits share it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from alzflow.cohort.index import Visit
from alzflow.evaluation.confounds import confounded
from alzflow.evaluation.tasks import Task
from alzflow.papers import classes
from alzflow.papers.classes import CONVERTER, MCI_GROUPS, STABLE, LeftOut, Person, Placement

Place = Callable[[Person, Task, Mapping[str, Any], str], Placement]


@dataclass(frozen=True)
class Admission:
    """A paper's rules for who takes part. Without `complete_cases`, one block is enough."""

    place: Place = classes.place
    settings: Mapping[str, Any] = field(default_factory=dict)
    protocol: str = "nested"
    complete_cases: bool = True


@dataclass(frozen=True)
class Selection:
    """Each is by participant, and `labels` and `histories` are sorted by name."""

    labels: dict[str, str]
    histories: dict[str, list[Visit]]
    left_out: dict[str, str]


def select(
    task: Task,
    visits: Iterable[Visit],
    measured: Mapping[str, Collection[str]],
    confounds: Collection[str],
    admission: Admission,
) -> Selection:
    """Everyone with a class and the blocks, at those levels of the `confounds` at which all the
    classes occur. `measured` says who has each block at baseline."""
    histories = defaultdict(list)
    for visit in sorted(visits, key=lambda visit: (visit.participant, visit.month)):
        histories[visit.participant].append(visit)
    task = replace(task, diagnoses=frozenset(own[0].diagnosis for own in histories.values()))
    labels, left_out = {}, {}
    for name, history in histories.items():
        blocks = frozenset(block for block, people in measured.items() if name in people)
        placement = _placement(
            Person(history, blocks, frozenset(measured) - blocks), task, admission
        )
        if isinstance(placement, LeftOut):
            left_out[name] = placement.reason
        elif placement is not None:
            labels[name] = placement
    baselines = {name: {**vars(histories[name][0]), "diagnosis": labels[name]} for name in labels}
    left_out |= confounded(baselines, task.classes, confounds)
    staying = {name: label for name, label in labels.items() if name not in left_out}
    return Selection(staying, {name: histories[name] for name in staying}, left_out)


def _placement(person: Person, task: Task, rules: Admission) -> Placement:
    if person.baseline.month != 0 or person.baseline.diagnosis is None:
        wanted = {part for name in task.classes for part in task.members(name)}
        if wanted.intersection([CONVERTER, STABLE, *MCI_GROUPS]):
            wanted.add("MCI")
        concerned = any(visit.diagnosis in wanted for visit in person.visits)
        return LeftOut("no diagnosis at baseline") if concerned else None
    placement = rules.place(person, task, rules.settings, rules.protocol)
    lacking = sorted(person.lacking)
    if isinstance(placement, str) and lacking and (rules.complete_cases or not person.blocks):
        return LeftOut(f"no baseline values of {', '.join(lacking)}")
    return placement
