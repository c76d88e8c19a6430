"""The input functions of the rules of `compare` and `audit`."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from alzflow.comparison.roster import BASELINES, Method, estimator_file
from alzflow.evaluation.tasks import Task
from alzflow.workflow import comparison, paths
from alzflow.workflow.invocation import Source
from alzflow.workflow.study import Study


@dataclass(frozen=True)
class CompareInputs:
    study: Study

    def classes(self, wildcards: Any) -> tuple[str, ...]:
        return self._task(wildcards).classes

    def entrants(self, wildcards: Any) -> list[dict[str, Any]]:
        """Without their settings, which have no say in who is compared."""
        methods = (method for job in self._jobs(wildcards).values() for method in job)
        return [asdict(replace(method, settings={})) for method in methods]

    def all_blocks(self, wildcards: Any) -> dict[str, Path]:
        methods = (method for job in self._jobs(wildcards).values() for method in job)
        return _files([*self.study.plan.blocks, *_blocks_of(methods)], "compare")

    def methods(self, wildcards: Any) -> list[dict[str, Any]]:
        return list(map(asdict, self._jobs(wildcards)[wildcards.method]))

    def blocks(self, wildcards: Any) -> dict[str, Path]:
        """A sample holds only those with one of its blocks, and the baselines are for everyone."""
        every = self.study.plan.blocks if wildcards.method == BASELINES else []
        return _files([*every, *_blocks_of(self._jobs(wildcards)[wildcards.method])], "compare")

    def own_file(self, wildcards: Any) -> Source | None:
        own = self.study.settings["methods"].get(wildcards.method)
        file = own and estimator_file(own["estimator"])
        return Source(Path(file)) if file else None

    def files(self, _: Any) -> list[dict[str, Any]]:
        plan = self.study.plan
        return [
            {
                "people": paths.fill(comparison.PEOPLE, task=task.slug),
                "roster": paths.fill(comparison.ROSTER, task=task.slug),
                "fits": comparison.fits(plan, task),
            }
            for task in comparison.tasks(plan)
        ]

    def _task(self, wildcards: Any) -> Task:
        return {task.slug: task for task in comparison.tasks(self.study.plan)}[wildcards.task]

    def _jobs(self, wildcards: Any) -> dict[str, list[Method]]:
        return comparison.jobs(self.study.plan, self._task(wildcards))


@dataclass(frozen=True)
class AuditInputs:
    study: Study

    def method(self, wildcards: Any) -> dict[str, Any]:
        return asdict(self._method(wildcards))

    def classes(self, wildcards: Any) -> tuple[str, ...]:
        return comparison.audited_task(self.study.plan, self._method(wildcards)).classes

    def permutations(self, wildcards: Any) -> list[int]:
        return comparison.permutations(self.study.plan)[wildcards.share]

    def blocks(self, wildcards: Any) -> dict[str, Path]:
        return _files(self._method(wildcards).blocks, "audit")

    def tables(self, _: Any) -> dict[str, Path]:
        blocks = comparison.blocks(self.study.plan, "audit")
        return _files([block for block in blocks if block not in paths.VOXEL_BLOCKS], "audit")

    def tasks(self, _: Any) -> list[tuple[str, ...]]:
        return [task.classes for task in comparison.tasks(self.study.plan)]

    def parts(self, _: Any) -> list[list[Path]]:
        return comparison.parts(self.study.plan)

    def _method(self, wildcards: Any) -> Method:
        return comparison.contenders(self.study.plan, "audit")[wildcards.method]


def _blocks_of(methods: Iterable[Method]) -> list[str]:
    return [block for method in methods for block in method.blocks]


def _files(blocks: Iterable[str], name: str) -> dict[str, Path]:
    return {b: paths.block_file(comparison.stored_as(b, name)) for b in blocks if b != "visits"}
