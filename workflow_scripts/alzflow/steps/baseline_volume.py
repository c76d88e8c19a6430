"""Make a person's first longitudinal volume, and the anchor for their later ones."""

from pathlib import Path
from typing import Any

from alzflow.imaging.candidates import source
from alzflow.imaging.longitudinal.derivatives import process_baseline
from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.outputs import GridFiles, VisitFiles


def run(candidates: list[Path | dict[str, Any]], grid: Path, prefix: Path) -> None:
    process_baseline(list(map(source, candidates)), Grid.load(GridFiles(grid)), VisitFiles(prefix))
