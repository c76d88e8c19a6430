"""The files that rules hand to one another, from the study folder."""

from pathlib import Path

from alzflow.imaging.outputs import AtlasFiles, ScanFiles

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
SCANS = COHORT / "scans.tsv"
EXCLUSIONS = COHORT / "exclusions.tsv"

DESCRIPTION = RESULTS / "derivatives" / "dataset_description.json"
RESOURCES = RESULTS / "resources"
TEMPLATE = RESOURCES / "template"
TEMPLATE_DONE = TEMPLATE / "template.json"
ATLASES = RESOURCES / "atlases"

SCAN = ScanFiles(RESULTS / "derivatives/sub-{label}/ses-{session}/anat/sub-{label}_ses-{session}")

FEATURES = RESULTS / "features"
BLOCK = FEATURES / "{block}.tsv"
VBM = FEATURES / "vbm.npy"

PAPER = RESULTS / "{paper}"
FIT = PAPER / "fits" / "{task}_{protocol}.json"
SUMMARIES = [PAPER / f"{name}.tsv" for name in ("metrics", "predictions", "exclusions", "tasks")]
DRAWN = PAPER / "outputs.json"
TABLES = PAPER / "tables"
FIGURES = PAPER / "figures"


def atlas_files(name: str) -> list[Path]:
    atlas = AtlasFiles(ATLASES, name)
    return [atlas.labels, atlas.lookup, atlas.regions]


def block_file(name: str) -> Path:
    return VBM if name == "vbm" else fill(BLOCK, block=name)


def fill(pattern: Path, **wildcards: str) -> Path:
    return Path(str(pattern).format(**wildcards))
