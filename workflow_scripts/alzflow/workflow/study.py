"""The Snakefile's view of a study: its settings, and the input functions of its rules."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.iocontainers import Wildcards
from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from alzflow.cohort.index import Index
from alzflow.cohort.pieces import Pieces
from alzflow.cohort.verdicts import check_overrides
from alzflow.errors import InputError
from alzflow.settings.load import load_settings, shipped
from alzflow.settings.places import OWN_DOWNLOAD, require_cohort
from alzflow.workflow import demo, paths, sources, targets
from alzflow.workflow.fingerprints import Fingerprints
from alzflow.workflow.invocation import Invoker, Source
from alzflow.workflow.launcher import STATE
from alzflow.workflow.lock import hold_study
from alzflow.workflow.plan import Plan
from alzflow.workflow.records import require_records


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        logger.error(str(error))
        # Snakemake would wrap any other exception in a traceback.
        raise SystemExit(1) from None


class Study:
    """Methods that take wildcards are for rules to call. Most wait for the checkpoint."""

    def __init__(self, workflow: Any, checkpoint: Callable[[], object]) -> None:
        self._workflow = workflow
        self._checkpoint = checkpoint
        self._plan: Plan | None = None
        self._fingerprints = Fingerprints(STATE / "fingerprints.json")
        given = workflow.config_settings
        self._simulates = demo.names_no_cohort(given.configfiles, given.config)
        with _without_traceback():
            if self._simulates:
                self.settings = demo.demo_settings(given.config)
            else:
                self.settings = load_settings(given.configfiles, given.config)
            require_records(Path.cwd())
        in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self.step = Invoker(self._fingerprints, in_conda)

    @_without_traceback()
    def hold(self) -> None:
        hold_study(Path.cwd())
        if self._simulates:
            logger.warning(f"No settings were given. {demo.DEMO_NOTICE}")

    @_without_traceback()
    def own_download(self, _: Any) -> list[Path]:
        if not self._simulates:
            return []
        demo.refuse_a_study()
        return [OWN_DOWNLOAD]

    def simulated(self, _: Any) -> bool:
        return self.plan.index.simulated

    @property
    @_without_traceback()
    def plan(self) -> Plan:
        self._checkpoint()  # raises until the index is up to date, and Snakemake comes back later
        if self._plan is None:
            index = Index.load(paths.INDEX)
            check_overrides(index, self.settings["qc"])
            for note in index.notes:
                logger.warning(note)
            # Every scan's job is about to be planned. One call reads in parallel and saves once.
            self._fingerprints.of(each for scan in index.scans for each in sources.candidates(scan))
            self._plan = Plan(self.settings, index)
        return self._plan

    @_without_traceback()
    def listing(self, _: Any) -> list[Any]:
        if self._simulates:
            return []  # the download may not exist yet, and is an ordinary input
        cohort = self.settings["cohort"]
        require_cohort(cohort, Path())
        return sources.listing(cohort, self._fingerprints)

    def candidates(self, wildcards: Any) -> list[Source | Pieces]:
        found = sources.candidates(self.plan.scans[wildcards.label, wildcards.session])
        return [Source(one) if isinstance(one, Path) else one for one in found]

    def genotype_files(self, _: Any) -> list[Source]:
        return sources.genotype_sources(self.plan.index)

    def genotyped_people(self, _: Any) -> dict[str, Any]:
        return sources.genotyped_people(self.plan.index)

    def each_scan(self, recipe: Callable[[Any], str]) -> Callable[[Any], list[str]]:
        """A per-scan rule's recipe for every scan."""
        return lambda _: [
            recipe(Wildcards(fromdict={"label": label, "session": session}))
            for label, session in self.plan.scans
        ]

    def people(self, _: Any) -> list[Any]:
        """The part of the index that analyses depend on, which holds no path."""
        index = self.plan.index
        return [[vars(visit) for visit in index.visits], [scan.stem for scan in index.scans]]

    def statuses(self, _: Any) -> list[Path]:
        return targets.statuses(self.plan)

    def scan_blocks(self, wildcards: Any) -> list[Path]:
        return targets.scan_blocks(self.plan, wildcards.block)

    @_without_traceback()
    def paper_blocks(self, wildcards: Any) -> dict[str, Path]:
        return {name: paths.block_file(name) for name in self.plan.paper_blocks(wildcards.paper)}

    def classes(self, wildcards: Any) -> tuple[str, ...]:
        tasks = {task.slug: task for task in self.plan.tasks(wildcards.paper)}
        return tasks[wildcards.task].classes

    @_without_traceback()
    def fits(self, wildcards: Any) -> list[Path]:
        return targets.fits(self.plan, wildcards.paper)

    def cognitive(self, _: Any) -> Path | None:
        return targets.cognitive(self.plan)

    @_without_traceback()
    def drawing_aids(self, wildcards: Any) -> list[Path]:
        return targets.drawing_aids(self.plan, wildcards.paper)

    def printed(self, wildcards: Any) -> dict[str, Any]:
        return shipped(f"papers/{wildcards.paper}.printed")

    @_without_traceback()
    def reported_papers(self, _: Any) -> list[str]:
        """Those that have been run or are asked for in this run."""
        asked = set(self._workflow.dag_settings.targets or ["all"])
        return [
            paper
            for paper in self.plan.papers
            if asked & {paper, "all"} or paths.fill(paths.PAPER, paper=paper).exists()
        ]

    def reported_results(self, _: Any) -> list[Path]:
        return [file for paper in self.reported_papers(_) for file in targets.results(paper)]

    def target(self, name: str) -> Callable[[Any], list[Path]]:
        @_without_traceback()
        def files(_: Any) -> list[Path]:
            if name == "all":
                for paper, reason in self.plan.unsupported.items():
                    logger.warning(f"Leaving out {paper}. {reason}")
            reported = self.reported_papers(_) if name in ("report", "all") else []
            return targets.files(self.plan, name, reported)

        return files
