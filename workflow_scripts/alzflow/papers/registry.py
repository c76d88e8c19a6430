"""The papers, and what each needs of a cohort. Light enough for the Snakefile to import.

A paper is a package `alzflow.papers.<name>` with three modules: `entry`, which declares it,
`analysis`, which plans its experiments, and `outputs`, which describes its tables and figures.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task, choose_tasks
from alzflow.papers.paper import Paper

# Imported by name, so that a change to one paper is no part of another's code hash.
PAPERS: dict[str, Paper] = {
    name: import_module(f"alzflow.papers.{name}.entry").PAPER
    for name in sorted(entry.parent.name for entry in Path(__file__).parent.glob("*/entry.py"))
}


def plan_tasks(
    paper: str,
    asked: Sequence[Sequence[str]] | None,
    diagnoses: Iterable[str],
    derived: Collection[str] = (),
) -> list[Task]:
    """The paper's tasks, given the `tasks` setting, the baseline diagnoses and the classes that
    can be derived from the visits."""
    return choose_tasks(asked, PAPERS[paper].tasks, diagnoses, derived)


def folds_and_repeats(paper: str, evaluation: Mapping[str, int | None]) -> tuple[int, int]:
    """The `evaluation` setting, with the paper's own numbers for those that it leaves unset."""
    own = PAPERS[paper]
    return evaluation.get("folds") or own.folds, evaluation.get("repeats") or own.repeats


def usable_blocks(
    paper: str, wanted: Sequence[str], available: Collection[str], remedy: str
) -> list[str]:
    """Those of the paper's blocks that the cohort has. `remedy` says how to get one, if none."""
    blocks = [block for block in wanted if block in available]
    if not blocks:
        if "intensity" not in wanted:  # no table can stand in for scans over time
            remedy += f" `{paper}: {{blocks: [...]}}` in config.yaml chooses other blocks."
        raise InputError(
            f"{paper} needs one of the blocks {', '.join(wanted)}, and the cohort has "
            f"{', '.join(sorted(available)) or 'no block'}. {remedy}"
        )
    return blocks
