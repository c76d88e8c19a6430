"""Snakemake's records of past jobs, where they would keep stale results or redo good ones."""

import hashlib
from pathlib import Path
from typing import Any

from snakemake.io import IOFile
from snakemake.settings.types import RerunTrigger

from alzflow.errors import InputError
from alzflow.workflow import paths
from alzflow.workflow.launcher import JOBS_LOCK

KEEP_RESULTS = "--rerun-triggers mtime params input code"
# The hash of the software of a job that ran in no conda env.
_NO_ENV = hashlib.md5(usedforsecurity=False).hexdigest()


def require_records(study: Path) -> None:
    # Every job makes this file. The folder proves nothing, as a dry run makes that too.
    if (study / paths.INDEX).exists() and not (study / JOBS_LOCK).exists():
        raise InputError(
            f"{study / paths.RESULTS} has lost its records in {study / '.snakemake'}, so a change "
            "of the settings or the input would go unnoticed. Bring that hidden folder along from "
            f"where the study was, or move {study / paths.RESULTS} away to start afresh."
        )


def require_same_software(workflow: Any, in_conda: bool) -> None:
    """A forgotten `--sdm conda` must not cost a study its processed scans."""
    asked = workflow.dag_settings
    if asked.forceall or RerunTrigger.SOFTWARE_ENV not in asked.rerun_triggers:
        return
    # Every scan rests on the template, and in a study without scans everything on the index.
    first = paths.TEMPLATE_DONE if paths.TEMPLATE_DONE.exists() else paths.INDEX
    recorded = first.exists() and workflow.persistence.software_stack_hash(IOFile(first))
    if recorded and (recorded != _NO_ENV) != in_conda:
        was, remedy = ("without", "Leave it out") if in_conda else ("with", "Give it again")
        raise InputError(
            f"This study was run {was} `--sdm conda`, so this run would redo every job, scans "
            f"included. {remedy} to go on as before. To switch, add `--forceall` once, which "
            f"redoes them, or `{KEEP_RESULTS}` to every run, which keeps them."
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
