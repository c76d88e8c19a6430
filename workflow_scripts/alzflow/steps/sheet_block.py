"""Write a block of the sheet's own columns."""

from pathlib import Path

from alzflow.cohort.index import Index
from alzflow.features.blocks import write_sheet_block


def run(index: Path, block: str, output: Path) -> None:
    write_sheet_block(Index.load(index), block, output)
