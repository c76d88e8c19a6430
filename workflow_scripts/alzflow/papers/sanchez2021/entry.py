"""The paper, and its task."""

from alzflow.evaluation.tasks import Task
from alzflow.papers.paper import Paper
from alzflow.papers.sanchez2021 import people

PAPER = Paper(
    title="A genetic algorithm over clinical tables",
    citation=(
        "Sánchez-Reyna et al. (2021). Multimodal Early Alzheimer's Detection, a Genetic Algorithm "
        "Approach with Support Vector Machines. Healthcare 9:971. doi:10.3390/healthcare9080971"
    ),
    tasks=(Task(("AD", "MCI+CN")),),
    repeats=1,
    place=people.place,
    wanted_blocks=people.wanted_blocks,
    complete_cases=False,
)
