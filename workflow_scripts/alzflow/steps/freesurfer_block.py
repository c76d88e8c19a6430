"""Gather what FreeSurfer or FastSurfer measured in the accepted baseline scans into one block."""

from pathlib import Path

import pandas as pd

from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.errors import InputError
from alzflow.files import read_json
from alzflow.imaging.surfer import SurferFiles
from alzflow.tsv import read_tsv, write_tsv


def run(results: Path, block: str, path: Path) -> None:
    accepted = read_tsv(results / "cohort" / "accepted.tsv")
    visits = accepted[accepted["month"] == 0].reset_index()
    files = [SurferFiles(results, Path(prefix).name).measures for prefix in visits["prefix"]]
    subjects = [read_json(file) for file in files]
    versions = {subject["version"]: file for subject, file in zip(subjects, files, strict=True)}
    if len(versions) > 1:
        found = "; ".join(f"{version} ({file})" for version, file in versions.items())
        raise InputError(
            f"The scans were run by different versions, which cannot be pooled: {found}. "
            "Delete the .json files of the version to give up, and those scans are run again."
        )
    values = pd.DataFrame([subject[block] for subject in subjects], dtype=float)
    names = [name for name in {"thickness": THICKNESS, "volume": VOLUME}[block] if name in values]
    write_tsv(visits[["participant", "month"]].join(values[names]), path)
