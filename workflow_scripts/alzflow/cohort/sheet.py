"""A cohort described by one table."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from alzflow.cohort.columns import MODALITIES, expected_names, find_columns
from alzflow.cohort.listing import Listing
from alzflow.cohort.problems import Problems
from alzflow.cohort.tables import read_table


def read_sheet(
    study: Path,
    sheet: Path,
    mapping: Mapping[str, str | None],
    problems: Problems,
    required: Sequence[str],
) -> Listing:
    table = read_table(study / sheet, expected_names(mapping), problems)
    columns = find_columns(table, mapping, problems, required)
    images = [
        {
            modality: [listed_path(sheet, cell)]
            if (cell := row.value(columns.get(modality)))
            else []
            for modality in MODALITIES
        }
        for row in table.rows
    ]
    return Listing(table, columns, images)


def listed_path(sheet: Path, cell: str) -> Path:
    # Path.expanduser would raise for a name such as ~scan.nii.
    written = os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111
    return sheet.parent / written
