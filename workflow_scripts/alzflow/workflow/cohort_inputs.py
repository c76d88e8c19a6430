"""The input functions of the rules that read the user's cohort, or take their part of the index."""

from functools import cached_property
from pathlib import Path
from typing import Any

from alzflow.settings.places import OWN_DOWNLOAD, require_cohort
from alzflow.workflow import demo, sources
from alzflow.workflow.invocation import Source
from alzflow.workflow.stopping import without_traceback
from alzflow.workflow.study import Study


class CohortInputs:
    def __init__(self, study: Study) -> None:
        self._study = study

    @without_traceback()
    def own_download(self, _: Any) -> list[Path]:
        if not self._study.simulates:
            return []
        demo.refuse_a_study()
        return [OWN_DOWNLOAD]

    def listing(self, _: Any) -> list[Any]:
        return self._listed.signature

    @cached_property
    def tables_read(self) -> list[Path]:
        index = self._study.plan.index
        images = {Path(path) for scan in index.scans + index.pet for path in scan.candidates}
        return [path for path in self._listed.read if path not in images]

    @cached_property
    @without_traceback()
    def _listed(self) -> sources.Listed:
        if self._study.simulates:
            # The download may not exist yet, and is an ordinary input.
            return sources.Listed([], [])
        cohort = self._study.settings["cohort"]
        require_cohort(cohort, Path())
        return sources.listing(cohort, self._study.fingerprints)

    def genotype_files(self, _: Any) -> list[Source]:
        return sources.genotype_sources(self._study.plan.index)

    def genotyped_people(self, _: Any) -> dict[str, Any]:
        return sources.genotyped_people(self._study.plan.index)

    def people(self, _: Any) -> list[Any]:
        """The part of the index that analyses depend on, which holds no path."""
        index = self._study.plan.index
        return [[vars(visit) for visit in index.visits], [scan.stem for scan in index.scans]]
