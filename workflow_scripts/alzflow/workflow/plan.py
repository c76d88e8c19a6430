"""What a study's cohort and settings support: its blocks, atlases, papers and tasks."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from alzflow.cohort.adni.needs import source_of
from alzflow.cohort.index import Index, Scan
from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task
from alzflow.imaging.atlas_catalogue import ANATOMY, BUILT_IN
from alzflow.papers.classes import derived_classes
from alzflow.papers.registry import PAPERS, plan_tasks, usable_blocks
from alzflow.settings.load import Settings


@dataclass(frozen=True)
class Plan:
    settings: Settings
    index: Index

    @cached_property
    def scans(self) -> dict[tuple[str, str], Scan]:
        return {(scan.label, scan.session): scan for scan in self.index.scans}

    @cached_property
    def baseline_counts(self) -> Counter[str]:
        return Counter(visit.diagnosis for visit in self.index.visits if visit.month == 0)

    @cached_property
    def blocks(self) -> list[str]:
        """The blocks that the `features` target makes."""
        atlases = dict.fromkeys(
            [ANATOMY, *self.settings["atlases"], *self.settings["custom_atlases"]]
        )
        from_scans = [*(f"gm_{atlas}" for atlas in atlases), "texture"]
        snp = ["snp"] if self.index.genotyped else []
        return [*self.index.blocks, *snp, *(from_scans if self.index.scans else [])]

    @cached_property
    def available_blocks(self) -> list[str]:
        """With those that are made only when a paper asks for them."""
        on_demand = ["vbm", *(f"gm_{atlas}" for atlas in BUILT_IN)] if self.index.scans else []
        return list(dict.fromkeys([*self.blocks, *on_demand]))

    def wanted_blocks(self, paper: str) -> list[str]:
        return PAPERS[paper].wanted_blocks(self.settings[paper], self.available_blocks)

    def paper_blocks(self, paper: str) -> list[str]:
        wanted = self.wanted_blocks(paper)
        return usable_blocks(paper, wanted, self.available_blocks, self.to_download(wanted))

    def to_download(self, blocks: list[str]) -> str | None:
        """Where an ADNI study gets these blocks."""
        sources = dict.fromkeys(filter(None, map(source_of, blocks)))
        if not (self.settings["cohort"]["adni"] and sources):
            return None
        return f"From ADNI, download {'; '.join(sources)}."

    @cached_property
    def derived_classes(self) -> set[str]:
        return derived_classes(self.index.visits)

    def tasks(self, paper: str) -> list[Task]:
        return plan_tasks(paper, self.settings["tasks"], self.baseline_counts, self.derived_classes)

    @cached_property
    def unsupported(self) -> dict[str, str]:
        """The papers that the cohort cannot support, with the reasons."""
        reasons = {}
        for paper in PAPERS:
            if self.settings["tasks"]:
                self.tasks(paper)  # a fault in the user's own tasks is an error, not a reason
            try:
                self.paper_blocks(paper)
                self.tasks(paper)
            except InputError as error:
                reasons[paper] = str(error)
        return reasons

    @property
    def papers(self) -> list[str]:
        return [paper for paper in PAPERS if paper not in self.unsupported]
