"""The methods that can be compared, and what each needs. Light enough for the Snakefile."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from alzflow.evaluation.tasks import Task
from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.papers.classes import CONVERTER, STABLE
from alzflow.papers.registry import folds_and_repeats

TASKS = (Task(("AD", "CN")), Task(("MCI", "CN")), Task((CONVERTER, STABLE)))
FOLDS = 5

# The baselines are quick, so they share one job of this name.
BASELINES = "baselines"
AGE_AND_SEX = "age and sex"
CLINICAL = "age, sex, APOE, cognition"
HIPPOCAMPUS = "hippocampal volume"
LOGISTIC = "logistic, all blocks"
VOXEL_SVM = "linear SVM, voxels"

# What a user's method gets from the block `visits`.
COVARIATES = ("age", "sex", "education", "handedness", "icv")
_CONVERSION_CLASS = re.compile(
    r"mci[-_ ]?(c|s|p|nc)|(c|s|p|nc)[-_ ]?mci|.*convert.*", re.IGNORECASE
)


@dataclass(frozen=True)
class Method:
    """A person needs every one of the `blocks` if `complete`, and else any one."""

    name: str
    kind: Literal["paper", "own", "baseline"]
    blocks: list[str]
    complete: bool = True
    settings: Mapping[str, Any] = field(default_factory=dict)

    def own_folds(self, evaluation: Mapping[str, Any]) -> int:
        """How many nested folds it has outside the comparison."""
        if self.kind == "paper":
            return folds_and_repeats(self.name, evaluation)[0]
        return evaluation.get("folds") or FOLDS


def outer_loop(evaluation: Mapping[str, Any], smallest_class: int) -> tuple[int, int]:
    """Folds and repeats. The paired test's power grows with the folds, so a sample that can fill
    ten gets ten."""
    folds = evaluation.get("folds") or (10 if smallest_class >= 50 else FOLDS)
    return folds, evaluation.get("repeats") or (2 if folds >= 10 else 5)


def baselines(task: Task, tables: Sequence[str], available: Collection[str]) -> list[Method]:
    """Each with those of its blocks that the cohort has. `tables` are all its table blocks."""
    conversion = any(map(_CONVERSION_CLASS.fullmatch, task.classes))
    wanted = {
        CLINICAL: ["apoe", "cognitive"],
        HIPPOCAMPUS: ["volume", f"gm_{ANATOMY}"],
        # Baseline diagnoses are defined by the cognitive tests, so those would restate them.
        LOGISTIC: [block for block in tables if conversion or block != "cognitive"],
        VOXEL_SVM: ["vbm"],
    }
    return [
        Method(AGE_AND_SEX, "baseline", ["visits"]),
        *(
            Method(name, "baseline", [b for b in blocks if b in available], complete=False)
            for name, blocks in wanted.items()
            if conversion or name != CLINICAL
        ),
    ]


def estimator_file(estimator: str) -> str | None:
    """The file of `my_method.py:build`, and None for an import path."""
    file = estimator.rpartition(":")[0] or estimator
    return file if file.endswith(".py") else None
