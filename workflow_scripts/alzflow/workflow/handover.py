"""What a run tells its cluster jobs, each of which reads the Snakefile afresh.

A job that worked these out itself would load the whole index, and could come to other answers
than the run that keeps its record: the settings may have been edited since.
"""

import os
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alzflow.errors import InputError
from alzflow.files import read_json, write_json
from alzflow.workflow.launcher import STATE

_VARIABLE = "ALZFLOW_HANDOVER"
_FOLDER = STATE / "handovers"
_UNSAFE = "'\"`$\\%"
_OWN = f"{uuid.uuid4().hex}.json"


@dataclass(frozen=True)
class Handover:
    settings: dict[str, Any]
    asked: list[str]
    unobtainable: dict[str, str]
    cores: int | None
    scans: list[dict[str, Any]]
    pet: list[dict[str, Any]]

    def send(self, workflow: Any) -> None:
        _require_plain_paths(workflow)
        write_json(_FOLDER / _OWN, vars(self))
        os.environ[_VARIABLE] = _OWN
        workflow.register_envvars(_VARIABLE)


def _require_plain_paths(workflow: Any) -> None:
    """Snakemake's executors put these into shell commands, and do not quote them safely."""
    conda = workflow.deployment_settings.conda_prefix or ""
    for path in map(str, [Path.cwd(), workflow.main_snakefile, conda, *workflow.configfiles]):
        if not path.isprintable() or set(path).intersection(_UNSAFE):
            raise InputError(
                f"{path} cannot be used on a cluster, whose commands would take "
                f"{' '.join(_UNSAFE)} in it for code. Rename it. The input may have any name."
            )


def is_cluster_job(workflow: Any) -> bool:
    return bool(workflow.remote_exec)


def receive(workflow: Any) -> Handover | None:
    """None in the run itself, and in a job that was submitted before the cohort was known."""
    if not (is_cluster_job(workflow) and _VARIABLE in os.environ):
        return None
    try:
        return Handover(**read_json(_FOLDER / os.environ[_VARIABLE]))
    except FileNotFoundError:
        raise InputError("A later run has replaced the one that submitted this job.") from None


def withdraw_earlier(study: Path) -> None:
    """Jobs that a killed run left in the queue then stop before they touch a result."""
    for path in (study / _FOLDER).glob("*.json"):
        if path.name != _OWN:
            path.unlink()
