"""Feature blocks as tables: `participant`, `month`, then the same features for everyone."""

from pathlib import Path

import pandas as pd

from alzflow.cohort.index import Index
from alzflow.files import read_json
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.tsv import read_tsv, write_tsv


def write_sheet_block(index: Index, block: str, path: Path) -> None:
    """One row for each visit, from the columns that the settings name."""
    visits = pd.DataFrame(map(vars, index.visits))
    _write_block(visits, pd.DataFrame(index.blocks[block], dtype=float), path)


def write_scan_block(results: Path, accepted: Path, block: str, path: Path) -> None:
    """One row for each accepted scan. A feature that a scan lacks is a missing value."""
    scans = read_tsv(accepted)
    values = [_scan_values(results / prefix, block) for prefix in scans["prefix"]]
    _write_block(scans, pd.DataFrame(values, dtype=float), path)


def _scan_values(prefix: Path, block: str) -> dict[str, float | None]:
    if not block.startswith("pet_"):
        return read_json(ScanFiles(prefix).block(block))
    # PET's regions are drawn on the T1, so one that the T1 cuts off is only a part of the region.
    t1 = ScanFiles(prefix.parents[1] / "anat" / prefix.name)
    volumes = read_json(t1.block(block.replace("pet_", "gm_", 1)))
    cut_off = {name: None for name, volume in volumes.items() if volume is None}
    return read_json(PetFiles(prefix).block(block)) | cut_off


def _write_block(visits: pd.DataFrame, features: pd.DataFrame, path: Path) -> None:
    write_tsv(pd.concat([visits[["participant", "month"]], features], axis=1), path)
