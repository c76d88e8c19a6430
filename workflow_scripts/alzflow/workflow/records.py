"""Results whose records are lost or were never made, which Snakemake takes to be up to date."""

from pathlib import Path
from typing import Any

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


def look_for_unrecorded_jobs(dag: Any) -> None:
    """Snakemake looks for a killed run's jobs only among those known before the checkpoint.

    Any other that wrote its output would keep it, with no recipe by which to notice a change.
    """
    after_the_checkpoint = dag.postprocess_after_update

    async def with_the_check() -> None:
        await dag.check_incomplete()
        await after_the_checkpoint()

    dag.postprocess_after_update = with_the_check
