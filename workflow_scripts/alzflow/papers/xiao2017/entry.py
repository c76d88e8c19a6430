"""The paper, and its tasks."""

from alzflow.evaluation.tasks import Task
from alzflow.papers.paper import Paper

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
)
