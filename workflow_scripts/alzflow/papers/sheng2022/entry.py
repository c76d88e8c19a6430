"""The paper, its tasks and its blocks."""

from collections.abc import Collection, Mapping
from typing import Any

from alzflow.evaluation.tasks import Task
from alzflow.papers.paper import Paper
from alzflow.papers.sheng2022.names import FREESURFER, OWN_REGIONS, SNP


def wanted_blocks(settings: Mapping[str, Any], available: Collection[str]) -> list[str]:
    """Our own Desikan volumes stand in for FreeSurfer's measures, and never beside them."""
    if settings["blocks"]:
        return settings["blocks"]
    if OWN_REGIONS in available and not any(block in available for block in FREESURFER):
        return [OWN_REGIONS, SNP]
    return [*FREESURFER, SNP]


PAPER = Paper(
    title="Regional MRI measures and SNPs, selected jointly",
    citation=(
        "Sheng et al. (2022). Predictive classification of Alzheimer's disease using brain imaging "
        "and genetic data. Scientific Reports. doi:10.1038/s41598-022-06444-9"
    ),
    tasks=(
        Task(("EMCI", "CN")),
        Task(("LMCI", "CN")),
        Task(("AD", "CN")),
        Task(("LMCI", "EMCI")),
        Task(("AD", "EMCI")),
        Task(("AD", "LMCI")),
    ),
    wanted_blocks=wanted_blocks,
)
