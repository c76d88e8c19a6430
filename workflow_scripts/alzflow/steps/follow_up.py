"""Make the longitudinal volume of one visit after baseline."""

from pathlib import Path
from typing import Any

from alzflow.imaging.candidates import source
from alzflow.imaging.engines import Engine
from alzflow.imaging.longitudinal.derivatives import process_follow_up
from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.outputs import GridFiles, VisitFiles


def run(
    candidates: list[Path | dict[str, Any]], baseline: Path, grid: Path, seed: int, prefix: Path
) -> None:
    process_follow_up(
        list(map(source, candidates)),
        VisitFiles(baseline),
        Grid.load(GridFiles(grid)),
        Engine("greedy", seed),
        VisitFiles(prefix),
    )
