"""The Snakefile's view of a study: its settings, and the input functions of its rules."""

import os
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from alzflow.cohort.index import Index, Scan
from alzflow.cohort.losses import read_losses
from alzflow.cohort.scope import PET
from alzflow.cohort.unequal_losses import notices
from alzflow.cohort.verdicts import check_overrides
from alzflow.settings.load import load_settings, shipped
from alzflow.workflow import brainnetome, comparison, demo, handover, paths, targets
from alzflow.workflow.conda_envs import use_conda
from alzflow.workflow.entrance import given_to
from alzflow.workflow.fingerprints import Fingerprints
from alzflow.workflow.invocation import Invoker
from alzflow.workflow.launcher import STATE, job_lock
from alzflow.workflow.lock import hold_study
from alzflow.workflow.plan import Plan
from alzflow.workflow.records import (
    look_for_unrecorded_jobs,
    require_records,
    require_same_software,
)
from alzflow.workflow.speed import collect_garbage_rarely, lift_rate_limit
from alzflow.workflow.stopping import without_traceback

# Set by `alzflow run`, which gives the closing notices itself, even when no job has run.
CONCLUDES = "ALZFLOW_CONCLUDES"
_MOST_THREADS = 8


def closing_notices(study: Path, asked: Collection[str]) -> list[str]:
    """Only after a target that brings the counts up to date."""
    is_current = any(name in targets.TARGETS and name != "prepare" for name in asked)
    return notices(read_losses(study / paths.LOSSES)) if is_current else []


class Study:
    """Methods that take wildcards are for rules to call. Most wait for the checkpoint."""

    def __init__(self, workflow: Any, checkpoint: Callable[[], object]) -> None:
        collect_garbage_rarely()
        self._workflow = workflow
        self._checkpoint = checkpoint
        self._plan: Plan | None = None
        self.fingerprints = Fingerprints(STATE / "fingerprints.json")
        self._reached: set[str] = set()
        self._files: dict[tuple[str, ...], list[Path]] = {}
        with without_traceback():
            given = given_to(workflow)
            self.simulates, self._as_module = given.simulates, given.as_module
            self._in_job = handover.is_cluster_job(workflow)
            self._for_life = ExitStack()
            if self._in_job:  # between a group's steps too, the next run has to wait for it
                self._for_life.enter_context(job_lock())
            self._told = handover.receive(workflow)
            if self._told:
                self.settings = self._told.settings
            elif self.simulates:
                self.settings = demo.demo_settings(given.overrides)
            else:
                self.settings = load_settings(given.files, given.overrides)
            require_records(Path.cwd())
            in_conda = use_conda(workflow.deployment_settings)
        self.step = Invoker(self.fingerprints, in_conda, keeps_records=not self._in_job)

    @without_traceback()
    def hold(self) -> None:
        hold_study(Path.cwd())
        require_same_software(self._workflow, self.step.in_conda)
        if self.simulates:
            logger.warning(f"No settings were given. {demo.DEMO_NOTICE}")

    def conclude(self) -> None:
        if CONCLUDES not in os.environ:
            for line in closing_notices(Path(), self.asked):
                logger.warning(line)

    def attune(self, _: Any) -> list[Path]:
        """An input function, since a run's options are unknown while its Snakefile is read."""
        if not self._as_module:
            lift_rate_limit(self._workflow)
        return []

    def simulated(self, _: Any) -> bool:
        return self.plan.index.simulated

    @property
    @without_traceback()
    def plan(self) -> Plan:
        if self._told:
            self._plan = self._plan or Plan(
                self.settings, Index.load(paths.INDEX), self._told.unobtainable
            )
            return self._plan
        self._checkpoint()  # raises until the index is up to date, and Snakemake comes back later
        if self._plan is None:
            index = Index.load(paths.INDEX)
            check_overrides(index, self.settings["qc"])
            plan = Plan(self.settings, index)
            if brainnetome.is_lacking(targets.blocks(plan, self.asked), Path()) and (
                problem := brainnetome.obtain(self.settings["atlas_dir"], Path())
            ):
                plan = Plan(self.settings, index, {brainnetome.NAME: problem})
            self._announce(plan)
            self._plan = plan
            look_for_unrecorded_jobs(self._workflow.dag)
            if not self._workflow.local_exec:
                self._hand_over(plan)
        return self._plan

    def _hand_over(self, plan: Plan) -> None:
        scans = [list(map(vars, found)) for found in (plan.index.scans, plan.index.pet)]
        handover.Handover(
            self.settings, sorted(self.asked), dict(plan.unobtainable), self._cores, *scans
        ).send(self._workflow)

    @property
    def is_told(self) -> bool:
        return self._told is not None

    def every_scan(self, chain: str) -> list[Scan]:
        """In a cluster's job, without loading the index."""
        if self._told:
            return [Scan(**one) for one in (self._told.pet if chain == PET else self._told.scans)]
        return self.plan.index.pet if chain == PET else self.plan.index.scans

    def _announce(self, plan: Plan) -> None:
        """Whatever the user should know, or mend, before the long work starts."""
        lines = list(plan.index.notes)
        if self.asked & {"all", *targets.COMPARISONS}:
            lines += [f"Leaving out {paper}. {why}" for paper, why in plan.unsupported.items()]
        for name in targets.analyses(plan, self.asked):
            comparison.require_sites(plan)
            if name in targets.COMPARISONS:
                lines += comparison.announce(plan, name, Path())
        for line in lines:
            logger.warning(line)

    @property
    def asked(self) -> set[str]:
        """This run's targets."""
        if self._told:
            return set(self._told.asked)
        if self._as_module:  # the command line names the other workflow's rules
            return self._reached
        dag = self._workflow.dag_settings
        return set() if dag.target_jobs else set(dag.targets or ["all"])

    def reach(self, target: str) -> None:
        """Snakemake visits every target that it needs before it looks at the checkpoint."""
        if self._plan is None:
            self._reached.add(target)

    @without_traceback()
    def paper_blocks(self, wildcards: Any) -> dict[str, Path]:
        return {name: paths.block_file(name) for name in self.plan.paper_blocks(wildcards.paper)}

    def classes(self, wildcards: Any) -> tuple[str, ...]:
        tasks = {task.slug: task for task in self.plan.tasks(wildcards.paper)}
        return tasks[wildcards.task].classes

    @without_traceback()
    def fits(self, wildcards: Any) -> list[Path]:
        return targets.fits(self.plan, wildcards.paper)

    def cognitive(self, _: Any) -> Path | None:
        return targets.table_if_any(self.plan, "cognitive")

    def clinical(self, _: Any) -> Path | None:
        return targets.table_if_any(self.plan, "clinical")

    @property
    def _cores(self) -> int | None:
        """The run's limit. A cluster's job would see the size of its node instead."""
        return self._told.cores if self._told else self._workflow.resource_settings.cores

    def fit_threads(self, wildcards: Any) -> int:
        """huang2017 alone is threaded. Its two protocols run side by side."""
        cores = self._cores or 2 * _MOST_THREADS
        return max(1, min(cores // 2, _MOST_THREADS)) if wildcards.paper == "huang2017" else 1

    def fit_memory(self, wildcards: Any) -> int:
        return 4000 if wildcards.paper in ("huang2017", "xiao2017") else 2000

    @without_traceback()
    def drawing_aids(self, wildcards: Any) -> list[Path]:
        return targets.drawing_aids(self.plan, wildcards.paper)

    def printed(self, wildcards: Any) -> dict[str, Any]:
        return shipped(f"papers/{wildcards.paper}.printed")

    @without_traceback()
    def reported_papers(self, _: Any) -> list[str]:
        return targets.reported(self.plan, self.asked)

    def reported_results(self, _: Any) -> list[Path]:
        return [file for paper in self.reported_papers(_) for file in targets.results(paper)]

    @without_traceback()
    def prepared(self, _: Any) -> list[Path]:
        self.reach("prepare")
        return targets.prepared(self.plan)

    def target(self, name: str) -> Callable[[Any], list[Path]]:
        @without_traceback()
        def files(_: Any) -> list[Path]:
            self.reach(name)
            reported = self.reported_papers(_) if name in ("report", "all") else []
            if (name, *reported) not in self._files:
                self._files[name, *reported] = targets.files(self.plan, name, reported)
            return self._files[name, *reported]

        return files
