"""Measure one scan's texture."""

from pathlib import Path
from typing import Any

from alzflow.features.texture import texture_features
from alzflow.files import read_json, write_json
from alzflow.imaging.outputs import ScanFiles


def run(prefix: Path, texture: dict[str, Any]) -> None:
    scan = ScanFiles(prefix)
    processed = read_json(scan.status)["processed"]
    write_json(
        scan.block("texture"), texture_features(scan.affine_t1, texture) if processed else {}
    )
