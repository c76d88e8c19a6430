"""The papers, and what each needs of a cohort. Light enough for the Snakefile to import.

A paper is a package `alzflow.papers.<name>` with two modules: `analysis`, which plans its
experiments, and `outputs`, which describes its tables and figures.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task, choose_tasks


@dataclass(frozen=True)
class Paper:
    title: str
    citation: str
    tasks: tuple[Task, ...]
    folds: int = 5
    repeats: int = 5


PAPERS = {
    "xiao2017": Paper(
        title="VBM clusters and texture, with covariance-guided SVM-RFE",
        citation=(
            "Xiao et al. (2017). Brain MR Image Classification for Alzheimer's Disease Diagnosis "
            "Based on Multifeature Fusion. Computational and Mathematical Methods in Medicine "
            "2017:1952373. doi:10.1155/2017/1952373"
        ),
        tasks=(
            Task(("AD", "CN")),
            Task(("MCI", "CN")),
            Task(("AD", "MCI")),
            Task(("AD", "MCI", "CN")),
        ),
    ),
}


def plan_tasks(
    paper: str, asked: Sequence[Sequence[str]] | None, diagnoses: Iterable[str]
) -> list[Task]:
    """The paper's tasks on a cohort with these baseline diagnoses, given the `tasks` setting."""
    return choose_tasks(asked, PAPERS[paper].tasks, diagnoses)


def folds_and_repeats(paper: str, evaluation: Mapping[str, int | None]) -> tuple[int, int]:
    """The `evaluation` setting, with the paper's own numbers for those that it leaves unset."""
    own = PAPERS[paper]
    return evaluation.get("folds") or own.folds, evaluation.get("repeats") or own.repeats


def usable_blocks(
    paper: str, wanted: Sequence[str], available: Collection[str], remedy: str | None = None
) -> list[str]:
    """Those of the paper's blocks that the cohort has. `remedy` says how to get one, if none."""
    blocks = [block for block in wanted if block in available]
    if not blocks:
        remedy = remedy or "Add T1 scans to the cohort, or name columns under `cohort: blocks`."
        raise InputError(
            f"{paper} needs one of the blocks {', '.join(wanted)}, and the cohort has "
            f"{', '.join(sorted(available)) or 'no block'}. {remedy} "
            f"`{paper}: {{blocks: [...]}}` in config.yaml chooses other blocks."
        )
    return blocks
