"""The input functions of the rule that records what lies behind a folder of results."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from alzflow.cohort.index import Scan
from alzflow.cohort.scope import LONGITUDINAL, PET, T1
from alzflow.imaging.chain_files import chain_files
from alzflow.papers.registry import PAPERS
from alzflow.report.path_free import without_paths
from alzflow.settings.load import Settings
from alzflow.workflow import paths, sources
from alzflow.workflow.invocation import Untracked
from alzflow.workflow.study import Study

ANALYSES = (*PAPERS, "compare", "audit")
PARTS = ("cohort", "features", *ANALYSES)
RECORD = paths.RESULTS / "{part}" / "provenance.json"


def records(parts: Iterable[str]) -> list[Path]:
    return [paths.fill(RECORD, part=part) for part in parts]


class Provenance:
    """A part is a target that has a folder of its own name."""

    def __init__(self, study: Study) -> None:
        self._study = study

    def of_target(self, name: str) -> Any:
        """The records that a target brings up to date."""

        def wanted(wildcards: Any) -> list[Path]:
            covered = self._study.reported_papers(wildcards) if name in ("report", "all") else []
            own = ["features"] if name == "all" else [name] * (name in PARTS)
            return records(dict.fromkeys(["cohort", *own, *covered]))

        return wanted

    def results(self, wildcards: Any) -> list[Path]:
        return self._study.target(wildcards.part)(wildcards)

    def settings(self, wildcards: Any) -> Untracked:
        return Untracked(self._settings(wildcards.part))

    def path_free_settings(self, wildcards: Any) -> Settings:
        return without_paths(self._settings(wildcards.part))

    def unrelated(self, wildcards: Any) -> list[str]:
        return [name for name in ANALYSES if name != wildcards.part]

    def inputs(self, wildcards: Any) -> dict[str, list[str]]:
        """The fingerprints of the tables, by name, and of the scans and genotypes that it used."""
        plan, fingerprints = self._study.plan, self._study.fingerprints
        made = set(self.results(wildcards))
        read: dict[str, list[Any]] = {}
        for path in self._study.tables_read():
            read.setdefault(path.name, []).append(path)
        if paths.SNPS in made:
            for source in sources.genotype_sources(plan.index):
                read[source.path.name] = [source.path]
        for status, scan in self._statuses.items():
            if status in made:
                read[f"{scan.stem}_{scan.modality}"] = sources.candidates(scan)
        fingerprints.of(source for own in read.values() for source in own)
        return {name: fingerprints.of(read[name]) for name in sorted(read)}

    @cached_property
    def _statuses(self) -> dict[Path, Scan]:
        return {
            chain_files(chain, scan, paths.RESULTS).status: scan
            for chain in (T1, PET, LONGITUDINAL)
            for scan in self._study.plan.scans(chain)
        }

    def _settings(self, part: str) -> Settings:
        """All but those of analyses that it does not use."""
        used = {part, *PAPERS, "methods"} if part in ("compare", "audit") else {part}
        idle = {*ANALYSES, "methods", "predict"} - used
        return {key: value for key, value in self._study.settings.items() if key not in idle}
