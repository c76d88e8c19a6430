"""The files that rules hand to one another, from the study folder."""

from functools import cache
from pathlib import Path

from alzflow.cohort import scope
from alzflow.imaging.longitudinal.outputs import GridFiles, VisitFiles
from alzflow.imaging.outputs import SPACE, AtlasFiles, ScanFiles
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.imaging.surfer import SurferFiles

RESULTS = Path("results")
REPORT = RESULTS / "report.html"
OVERVIEW = [RESULTS / "overview" / name for name in ("tables", "figures")]
QC_PAGE = RESULTS / "qc" / "index.html"

COHORT = RESULTS / "cohort"
INDEX = COHORT / "index.json"
VISITS = COHORT / "visits.tsv"
OUTCOMES = COHORT / "outcomes.tsv"
ACCEPTED = COHORT / "accepted.tsv"
ACCEPTED_SUBSET = COHORT / "accepted_{subset}.tsv"
FLOW = COHORT / "flow.tsv"
LOSSES = COHORT / "qc_losses.tsv"
SNPS = COHORT / "snps.tsv"
SCANS = COHORT / "scans.tsv"
EXCLUSIONS = COHORT / "exclusions.tsv"

DESCRIPTION = RESULTS / "derivatives" / "dataset_description.json"
RESOURCES = RESULTS / "resources"
TEMPLATE = RESOURCES / "template"
TEMPLATE_DONE = TEMPLATE / "template.json"
ATLASES = RESOURCES / "atlases"
GRID = GridFiles(RESOURCES / "longitudinal")

ENV_TRIED = Path(".snakemake/alzflow/envs/{env}")

SCAN = ScanFiles(RESULTS / "derivatives/sub-{label}/ses-{session}/anat/sub-{label}_ses-{session}")
PET = PetFiles(SCAN.prefix.parents[1] / "pet" / SCAN.prefix.name)
VOLUME = VisitFiles(SCAN.prefix)
STATUS = {scope.T1: SCAN.status, scope.PET: PET.status, scope.LONGITUDINAL: VOLUME.status}
BASELINE_VOLUME = VisitFiles(Path(str(SCAN.prefix).replace("{session}", "M000")))
RADIOMICS_REGIONS = Path(f"{SCAN.prefix}_space-{SPACE}_desc-radiomics_dseg.json")
RADIOMICS_LABELS = RADIOMICS_REGIONS.with_suffix(".nii.gz")
SURFER = SurferFiles(RESULTS, SCAN.prefix.name)

FEATURES = RESULTS / "features"
BLOCK = FEATURES / "{block}.tsv"
VBM = FEATURES / "vbm.npy"
VOXEL_BLOCKS = ("vbm", "intensity", "intensity_baseline")

PAPER = RESULTS / "{paper}"
FIT = PAPER / "fits" / "{task}_{protocol}.json"
SUMMARIES = [PAPER / f"{name}.tsv" for name in ("metrics", "predictions", "exclusions", "tasks")]
DRAWN = PAPER / "outputs.json"
TABLES = PAPER / "tables"
FIGURES = PAPER / "figures"


def atlas_files(name: str) -> list[Path]:
    atlas = AtlasFiles(ATLASES, name)
    return [atlas.labels, atlas.lookup, atlas.regions]


def atlas_of(block: str) -> str | None:
    """The atlas behind a block that is made from scans."""
    kind, _, atlas = block.partition("_")
    return atlas if kind in ("gm", "pet") else None


def accepted(subset: str) -> Path:
    return ACCEPTED if subset == scope.T1 else fill(ACCEPTED_SUBSET, subset=subset)


def block_file(name: str) -> Path:
    return FEATURES / f"{name}.npy" if name in VOXEL_BLOCKS else fill(BLOCK, block=name)


@cache
def fill(pattern: Path, **wildcards: str) -> Path:
    """Cached, since a large plan names each of a scan's files a dozen times."""
    return Path(str(pattern).format(**wildcards))
