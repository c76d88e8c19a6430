"""The input functions of the rule that records what lies behind a folder of results."""

from pathlib import Path
from typing import Any

from alzflow.papers.registry import PAPERS
from alzflow.report.path_free import without_paths
from alzflow.settings.load import Settings
from alzflow.settings.places import OWN_DOWNLOAD
from alzflow.workflow import paths, sources, targets
from alzflow.workflow.cohort_inputs import CohortInputs
from alzflow.workflow.invocation import Untracked
from alzflow.workflow.launcher import job_record
from alzflow.workflow.study import Study
from alzflow.workflow.targets import ANALYSES, COMPARISONS

PARTS = ("cohort", "features", *ANALYSES)
RECORD = paths.RESULTS / "{part}" / "provenance.json"


class Provenance:
    """A part is a target that has a folder of its own name."""

    def __init__(self, workflow: Any, study: Study, source: CohortInputs) -> None:
        self._workflow, self._study, self._source = workflow, study, source
        self._inputs: dict[str, dict[str, list[str]]] = {}

    def of_target(self, name: str) -> Any:
        """The records that a target brings up to date."""

        def wanted(wildcards: Any) -> list[Path]:
            covered = self._study.reported_papers(wildcards) if name in ("report", "all") else []
            own = ["features"] if name == "all" else [name] * (name in PARTS)
            return [paths.fill(RECORD, part=p) for p in dict.fromkeys(["cohort", *own, *covered])]

        return wanted

    def results(self, wildcards: Any) -> list[Path]:
        """Without each scan's own files: the rest follow from those, and are far fewer."""
        return [path for path in self._files(wildcards) if "_ses-M" not in str(path)]

    def settings(self, wildcards: Any) -> Untracked:
        return Untracked(self._settings(wildcards.part))

    def path_free_settings(self, wildcards: Any) -> Settings:
        return without_paths(self._settings(wildcards.part))

    def job_records(self, wildcards: Any) -> Untracked:
        """Those of the jobs behind the part's files, whichever run they were done in."""
        made = set(map(str, [OWN_DOWNLOAD, paths.INDEX, *self._files(wildcards)]))
        jobs = (job for job in self._workflow.dag.jobs if not made.isdisjoint(job.output))
        return Untracked([job_record(job.log[0]) for job in jobs])

    def inputs(self, wildcards: Any) -> dict[str, list[str]]:
        """The fingerprints of the tables, by name, and of the scans and genotypes that it used."""
        if wildcards.part not in self._inputs:
            read, fingerprints = self._read(set(self._files(wildcards))), self._study.fingerprints
            fingerprints.of(source for own in read.values() for source in own)
            self._inputs[wildcards.part] = {n: fingerprints.of(read[n]) for n in sorted(read)}
        return self._inputs[wildcards.part]

    def _files(self, wildcards: Any) -> list[Path]:
        return self._study.target(wildcards.part)(wildcards)

    def _read(self, made: set[Path]) -> dict[str, list[Any]]:
        plan = self._study.plan
        read: dict[str, list[Any]] = {}
        for path in self._source.tables_read:
            read.setdefault(path.name, []).append(path)
        if paths.SNPS in made:
            for source in sources.genotype_sources(plan.index):
                read[source.path.name] = [source.path]
        for chain, pattern in paths.STATUS.items():
            scans = plan.scans(chain)
            for scan, status in zip(scans, targets.of_each(scans, pattern), strict=True):
                if status in made:
                    read[f"{scan.stem}_{scan.modality}"] = sources.candidates(scan)
        return read

    def _settings(self, part: str) -> Settings:
        """All but those of analyses that it does not use."""
        used = {part, *PAPERS, "methods"} if part in COMPARISONS else {part}
        idle = {*ANALYSES, "methods", "predict"} - used
        return {key: value for key, value in self._study.settings.items() if key not in idle}
