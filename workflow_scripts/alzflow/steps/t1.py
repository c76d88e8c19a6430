"""Take one visit's T1 through the chain."""

from pathlib import Path
from typing import Any

from alzflow.imaging.derivatives import process_visit
from alzflow.imaging.engines import Engine
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.template import Template


def run(candidates: list[Path], template: Path, imaging: dict[str, Any], prefix: Path) -> None:
    engine = Engine(imaging["engine"], imaging["seed"])
    process_visit(
        candidates, Template.load(template), engine, imaging["resolution_mm"], ScanFiles(prefix)
    )
