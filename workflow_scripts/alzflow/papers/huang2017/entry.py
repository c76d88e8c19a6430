"""The paper, and its task."""

from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.papers.classes import CONVERTER, STABLE
from alzflow.papers.huang2017.people import place
from alzflow.papers.paper import Paper

PAPER = Paper(
    title="Longitudinal voxels, classified in a hierarchy",
    citation=(
        "Huang, Yang, Feng and Chen (2017). Longitudinal measurement and hierarchical "
        "classification framework for the prediction of Alzheimer's disease. Scientific Reports "
        "7:39880. doi:10.1038/srep39880"
    ),
    tasks=(Task((CONVERTER, STABLE)),),
    folds=10,
    repeats=1,
    place=place,
    at_baseline={"months": [0], "landmark_month": 0},
    split=PROTOCOLS,
)
