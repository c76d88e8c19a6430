"""Take one visit's T1 through the chain."""

from pathlib import Path
from typing import Any

from alzflow.imaging.candidates import source
from alzflow.imaging.derivatives import process_visit
from alzflow.imaging.engines import Engine
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.template import Template


def run(
    candidates: list[Path | dict[str, Any]], template: Path, imaging: dict[str, Any], prefix: Path
) -> None:
    engine = Engine(imaging["engine"], imaging["seed"])
    sources = list(map(source, candidates))
    process_visit(
        sources, Template.load(template), engine, imaging["resolution_mm"], ScanFiles(prefix)
    )
