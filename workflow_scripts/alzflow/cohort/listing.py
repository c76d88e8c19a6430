"""What a sheet and a BIDS folder are both read into: one row for each visit."""

from dataclasses import dataclass, field
from pathlib import Path

from alzflow.cohort.index import Exclusion
from alzflow.cohort.tables import Table


@dataclass(frozen=True)
class Listing:
    table: Table
    # standard name -> the table's own
    columns: dict[str, str]
    # For each row and modality, the images as paths from the study folder, best first.
    images: list[dict[str, list[Path]]]
    exclusions: list[Exclusion] = field(default_factory=list)
