"""Keeps what a run writes apart from what it reads."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from alzflow.errors import InputError

SOURCES = ("sheet", "bids", "adni")
WRITTEN_FOLDERS = ("results", "logs", ".snakemake")
# The one input that the workflow makes itself, when it is given no settings.
OWN_DOWNLOAD = Path("results", "simulated_download")


def require_cohort(cohort: Mapping[str, Any], study: Path) -> None:
    """Refuse a study that has no cohort, or that would write into it."""
    if not any(cohort[kind] for kind in SOURCES):
        raise InputError(
            "No cohort is set. Run `alzflow init STUDY --adni FOLDER` (or `--sheet`, `--bids`) and "
            "then `alzflow run STUDY`, or give Snakemake a --configfile that sets "
            "`cohort: {sheet: FILE}`."
        )
    keep_apart(study, filter(None, (cohort[key] for key in (*SOURCES, "participants"))))
    keep_apart(study, filter(None, [cohort.get("freesurfer"), *(cohort.get("genotypes") or ())]))


def keep_apart(study: Path, inputs: Iterable[str]) -> None:
    written = [(study / name).resolve() for name in WRITTEN_FOLDERS]
    own_download = (study / OWN_DOWNLOAD).resolve()
    for name in inputs:
        source = (study / name).resolve()
        if _is_within(source, own_download):
            continue
        for folder in written:
            if _is_within(folder, source):
                raise InputError(
                    f"{folder} would be written inside the input {source}. "
                    "Choose a study folder outside it."
                )
            if _is_within(source, folder):
                raise InputError(
                    f"The input {source} is inside {folder}, which alzflow overwrites. "
                    "Move the input, or choose another study folder."
                )


def _is_within(path: Path, folder: Path) -> bool:
    # Path.is_relative_to takes seconds over the scans of a large cohort.
    return path.parts[: len(folder.parts)] == folder.parts
