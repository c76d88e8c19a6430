"""Refuses results whose records are lost, since Snakemake would take them to be up to date."""

from pathlib import Path

from alzflow.errors import InputError
from alzflow.workflow import paths
from alzflow.workflow.launcher import JOBS_LOCK


def require_records(study: Path) -> None:
    # Every job makes this file. The folder proves nothing, as a dry run makes that too.
    if (study / paths.INDEX).exists() and not (study / JOBS_LOCK).exists():
        raise InputError(
            f"{study / paths.RESULTS} has lost its records in {study / '.snakemake'}, so a change "
            "of the settings or the input would go unnoticed. Bring that hidden folder along from "
            f"where the study was, or move {study / paths.RESULTS} away to start afresh."
        )
