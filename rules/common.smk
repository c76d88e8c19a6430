import sys
from pathlib import Path

# A checkout runs its own code, whatever is installed. In a wheel this folder does not exist.
sys.path.insert(0, str(Path(str(workflow.current_basedir)).with_name("workflow_scripts")))

from alzflow.cohort.adni.needs import FREESURFER_BLOCKS, TABLE_BLOCKS
from alzflow.papers.registry import PAPERS
from alzflow.settings.places import OWN_DOWNLOAD
from alzflow.workflow import paths
from alzflow.workflow.cohort_inputs import CohortInputs
from alzflow.workflow.exhibits import exhibits
from alzflow.workflow.invocation import Untracked
from alzflow.workflow.needs import Needs
from alzflow.workflow.scan_inputs import ScanInputs, all_of, at_baseline
from alzflow.workflow.sources import custom_atlas
from alzflow.workflow.study import Study

study = Study(workflow, lambda: checkpoints.index.get())
source = CohortInputs(study)
scans = ScanInputs(study)
settings = study.settings
step = study.step
needs = Needs(workflow)

# Every rule runs this. The arguments arrive on standard input, which has no length limit.
LAUNCH = "{params.launch} {log:q} <<< {params.arguments:q}"


wildcard_constraints:
    atlas="[a-z0-9]+",
    label="[A-Za-z0-9]+",
    paper="|".join(PAPERS),
    protocol="[a-z]+",
    session="M[0-9]+",
    subset="pet|longitudinal|baseline",
    task="[A-Za-z0-9-]+",
