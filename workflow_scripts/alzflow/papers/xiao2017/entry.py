"""The paper, and its tasks."""

from collections.abc import Collection, Mapping
from typing import Any

from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task, parts
from alzflow.papers.paper import Paper


def _check(settings: Mapping[str, Any], known: Collection[str]) -> None:
    """The defaults name the paper's own tasks, whatever the cohort."""
    own = {task.name for task in PAPER.tasks}
    for task in sorted(settings["vbm"]["p_by_task"].keys() - own):
        for name in task.split(" vs "):
            if name not in known and not set(parts(name)).issubset(known):
                raise InputError(
                    f"config.yaml: `xiao2017: vbm: p_by_task` names '{name}', which nobody has at "
                    f"baseline. Use the cohort's diagnoses: {', '.join(sorted(known))}."
                )


PAPER = Paper(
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
    check=_check,
)
