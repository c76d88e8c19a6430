"""A rule's memory and run time, which on a cluster double with every retry."""

from collections.abc import Callable
from typing import Any

from alzflow.workflow.handover import is_cluster_job
from alzflow.workflow.speed import with_signature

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
        # The executor is not known yet, but a cluster's needs `--jobs`. Every resource is worked
        # out for every job, so other runs get only the one that they use.
        self._may_submit = is_cluster_job(workflow) or workflow.resource_settings.nodes is not None
        self.group = self._group if self._may_submit else None

    def __call__(self, mem_mb: int | Callable[[Any], int], runtime: int) -> dict[str, Any]:
        """`runtime` is in minutes."""
        if not self._may_submit:
            return {"mem_mb": mem_mb}

        @with_signature
        def memory(wildcards: Any, attempt: int) -> int:
            own = mem_mb(wildcards) if callable(mem_mb) else mem_mb
            return (own + _SUBMITTED_MB * self._on_a_cluster) * 2 ** (attempt - 1)

        @with_signature
        def minutes(wildcards: Any, attempt: int) -> int:
            return (runtime + _SUBMITTED_MINUTES * self._on_a_cluster) * 2 ** (attempt - 1)

        # Snakemake's default for the disk would measure every input of every job.
        return {"mem_mb": memory, "runtime": minutes, "disk_mb": _TEMPORARY_MB}

    def in_group(self, mem_mb: int, runtime: int) -> dict[str, Any]:
        """For the steps of the group `scans`, which take turns within one submission."""
        turn = with_signature(lambda wildcards: int(self._on_a_cluster))
        return self(mem_mb, runtime) | ({_TURN: turn} if self._may_submit else {})

    def _group(self, _: Any) -> str | None:
        """Snakemake would also form groups in a dry run, which is then slower."""
        return "scans" if self._on_a_cluster else None

    @property
    def _on_a_cluster(self) -> bool:
        return is_cluster_job(self._workflow) or not self._workflow.local_exec
