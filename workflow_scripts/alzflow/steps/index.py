"""Read the cohort from its ADNI download, sheet or BIDS folder."""

from pathlib import Path
from typing import Any

from alzflow.cohort.build import build_index
from alzflow.settings.places import keep_apart


def run(cohort: dict[str, Any], runs_freesurfer: bool, output: Path) -> None:
    index = build_index(cohort, Path(), runs_freesurfer)
    keep_apart(Path(), (path for scan in index.scans + index.pet for path in scan.candidates))
    print(*index.notes, sep="\n")
    index.save(output)
