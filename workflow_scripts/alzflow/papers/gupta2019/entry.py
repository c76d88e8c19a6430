"""The paper, and its tasks."""

from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.papers.paper import Paper

PAPER = Paper(
    title="MRI, FDG-PET, CSF and APOE, fused for a kernel SVM",
    citation=(
        "Gupta, Lama and Kwon (2019). Prediction and Classification of Alzheimer's Disease Based "
        "on Combined Features From Apolipoprotein-E Genotype, Cerebrospinal Fluid, MR, and FDG-PET "
        "Imaging Biomarkers. Frontiers in Computational Neuroscience 13:72. "
        "doi:10.3389/fncom.2019.00072"
    ),
    tasks=(
        Task(("AD", "CN")),
        Task(("MCIc", "MCIs")),
        Task(("AD", "MCIs")),
        Task(("AD", "MCIc")),
        Task(("MCIc", "CN")),
        Task(("MCIs", "CN")),
    ),
    split=PROTOCOLS,
)
