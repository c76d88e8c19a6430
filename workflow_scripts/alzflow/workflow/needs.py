"""A rule's memory and run time, which double with every retry."""

from collections.abc import Callable
from typing import Any

from alzflow.workflow.handover import is_cluster_job

# A cluster's job holds up to two Snakemakes beside its step, and they take time to start.
_SUBMITTED_MB, _SUBMITTED_MINUTES = 500, 2
_TEMPORARY_MB = 2000
# Side by side, a group's steps would reserve cores that idle while its T1 is processed.
_TURN = "turn"


class Needs:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        workflow.resource_scopes.update({_TURN: "local"})
        workflow.register_resource(_TURN, 1)

    def __call__(self, mem_mb: int | Callable[[Any], int], runtime: int) -> dict[str, Any]:
        """`runtime` is in minutes."""

        def memory(wildcards: Any, attempt: int) -> int:
            own = mem_mb(wildcards) if callable(mem_mb) else mem_mb
            return (own + _SUBMITTED_MB * self._on_a_cluster) * 2 ** (attempt - 1)

        def minutes(wildcards: Any, attempt: int) -> int:
            return (runtime + _SUBMITTED_MINUTES * self._on_a_cluster) * 2 ** (attempt - 1)

        # Snakemake's default for the disk would measure every input of every job.
        return {"mem_mb": memory, "runtime": minutes, "disk_mb": _TEMPORARY_MB}

    def group(self, _: Any) -> str | None:
        """Snakemake would also form groups in a local dry run, which is then slower."""
        return "scans" if self._on_a_cluster else None

    def in_group(self, mem_mb: int, runtime: int) -> dict[str, Any]:
        """For the steps of the group `scans`, which take turns within one submission."""
        return self(mem_mb, runtime) | {_TURN: lambda wildcards: int(self._on_a_cluster)}

    @property
    def _on_a_cluster(self) -> bool:
        return is_cluster_job(self._workflow) or not self._workflow.local_exec
