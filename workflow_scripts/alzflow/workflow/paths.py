"""The files that rules hand to one another, from the study folder."""

from pathlib import Path

from alzflow.imaging.outputs import ScanFiles

RESULTS = Path("results")
REPORT = RESULTS / "report.html"
QC_PAGE = RESULTS / "qc" / "index.html"

COHORT = RESULTS / "cohort"
INDEX = COHORT / "index.json"
VISITS = COHORT / "visits.tsv"
OUTCOMES = COHORT / "outcomes.tsv"
ACCEPTED = COHORT / "accepted.tsv"
FLOW = COHORT / "flow.tsv"
SNPS = COHORT / "snps.tsv"

RESOURCES = RESULTS / "resources"
TEMPLATE = RESOURCES / "template"
TEMPLATE_DONE = TEMPLATE / "template.json"
ATLASES = RESOURCES / "atlases"
ATLAS_IMAGE = ATLASES / "{atlas}.nii.gz"
ATLAS_TABLE = ATLASES / "{atlas}.tsv"

SCAN = ScanFiles(RESULTS / "derivatives/sub-{label}/ses-{session}/anat/sub-{label}_ses-{session}")

FEATURES = RESULTS / "features"
BLOCK = FEATURES / "{block}.tsv"
VBM = FEATURES / "vbm.npy"

PAPER = RESULTS / "{paper}"
FIT = PAPER / "fits" / "{task}_{protocol}.json"
METRICS = PAPER / "metrics.tsv"
DRAWN = PAPER / "outputs.json"


def fill(pattern: Path, **wildcards: str) -> Path:
    return Path(str(pattern).format(**wildcards))
