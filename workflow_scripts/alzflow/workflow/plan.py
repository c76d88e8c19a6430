"""What a study's cohort and settings support: its blocks, atlases, papers and tasks."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from alzflow.cohort.adni.needs import FREESURFER_BLOCKS, source_of
from alzflow.cohort.index import UNDIAGNOSED, Index, Scan
from alzflow.cohort.scope import LONGITUDINAL, PET, T1, Scope, by_participant, scans_in
from alzflow.errors import InputError
from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task
from alzflow.imaging.atlas_catalogue import ANATOMY, BUILT_IN
from alzflow.papers.classes import derived_classes
from alzflow.papers.registry import PAPERS, plan_tasks, usable_blocks
from alzflow.papers.selection import Selection, select
from alzflow.papers.site_rules import admitting
from alzflow.settings.load import Settings
from alzflow.workflow import prediction
from alzflow.workflow.follow_ups import followed_visits
from alzflow.workflow.paths import atlas_of

# The subset of longitudinal volumes that stands for everybody at month 0.
BASELINE = "baseline"
_OF_T1_SCANS = ("texture", "vbm", "intensity", "radiomics")


@dataclass(frozen=True)
class Plan:
    settings: Settings
    index: Index
    # The atlases that could not be had, and why.
    unobtainable: Mapping[str, str] = field(default_factory=dict)
    # What has been worked out. A large cohort is asked the same questions hundreds of times.
    _scans: dict[str, list[Scan]] = field(default_factory=dict, init=False)
    _having: dict[str, set[str]] = field(default_factory=dict, init=False)
    _selections: dict[tuple[object, ...], Selection] = field(default_factory=dict, init=False)

    @cached_property
    def _mapped(self) -> Scope:
        everywhere = self.settings["longitudinal"]["full_chain"]
        visits = by_participant(
            (v.participant, v.month) for v in self.index.visits if everywhere or v.month == 0
        )
        return {T1: visits if self.index.scans else {}, PET: visits if self.index.pet else {}}

    @cached_property
    def scope(self) -> Scope:
        """The visits that each chain is for, should a target need it."""
        try:
            followed = followed_visits(self)
        except InputError:  # reported when the paper is asked for
            followed = set()
        followed |= prediction.followed_visits(self)
        return {**self._mapped, LONGITUDINAL: by_participant(followed)}

    def scope_of(self, subset: str) -> Scope:
        """That of one chain, or of everybody's baseline volume, with the T1s that it rests on."""
        if subset == BASELINE:
            baselines = by_participant((name, 0) for name in self.having("intensity"))
            return {T1: self._mapped[T1], LONGITUDINAL: baselines}
        return {T1: self._mapped[T1], subset: self.scope[subset]}

    def scans(self, chain: str) -> list[Scan]:
        if chain not in self._scans:
            scope = self.scope if chain == LONGITUDINAL else self._mapped
            self._scans[chain] = scans_in(self.index, scope, chain)
        return self._scans[chain]

    def having(self, block: str) -> set[str]:
        """Who has some value of the block at baseline, before any quality control of ours."""
        if block not in self._having:
            self._having[block] = _measured(self.index, self._mapped, block)
        return self._having[block]

    def selection(
        self, paper: str, task: Task, protocol: str, confounds: list[str] | None = None
    ) -> Selection:
        factors = self.settings["evaluation"]["confounds"] if confounds is None else confounds
        if (key := (paper, task.classes, protocol, *factors)) not in self._selections:
            measured = {block: self.having(block) for block in self.paper_blocks(paper)}
            admission = PAPERS[paper].admission(self.settings[paper], protocol)
            admission = admitting(admission, Sites.of(self.settings["evaluation"]))
            self._selections[key] = select(task, self.index.visits, measured, factors, admission)
        return self._selections[key]

    @cached_property
    def baseline_counts(self) -> Counter[str]:
        diagnoses = (visit.diagnosis for visit in self.index.visits if visit.month == 0)
        return Counter(name for name in diagnoses if name != UNDIAGNOSED)

    @cached_property
    def blocks(self) -> list[str]:
        """The blocks that the `features` target makes."""
        atlases = dict.fromkeys(
            [ANATOMY, *self.settings["atlases"], *self.settings["custom_atlases"]]
        )
        snp = ["snp"] if self.index.genotyped else []
        surfaces = FREESURFER_BLOCKS if self.settings["run_freesurfer"]["program"] else ()
        radiomics = ["radiomics"] if self.settings["radiomics"] else []
        from_scans = self._of_scans(atlases, "texture", *radiomics, *surfaces)
        return list(dict.fromkeys([*self.index.blocks, *snp, *from_scans]))

    @cached_property
    def available_blocks(self) -> list[str]:
        """With those that are made only when a paper asks for them."""
        on_request = self._of_scans(BUILT_IN, "vbm", "intensity", "radiomics")
        return list(dict.fromkeys([*self.blocks, *on_request]))

    def per_scan(self, block: str) -> str:
        """The name under which each scan's part of a block is stored."""
        swapped = block == "texture" and self.settings["texture"]["engine"] == "pyradiomics"
        return "texture_pyradiomics" if swapped else block

    def _of_scans(self, atlases: Iterable[str], *others: str) -> list[str]:
        kinds = [kind for kind, chain in (("gm", T1), ("pet", PET)) if self.scans(chain)]
        regional = [f"{kind}_{atlas}" for kind in kinds for atlas in atlases]
        return [*regional, *others] if kinds else []

    def require_atlases(self, blocks: Iterable[str], remedy: str) -> None:
        for block in blocks:
            problem = self.unobtainable.get(atlas_of(block) or "")
            if problem and block not in self.index.blocks:
                raise InputError(f"The block {block} lacks its atlas. {problem} {remedy}")

    def wanted_blocks(self, paper: str) -> list[str]:
        return PAPERS[paper].wanted_blocks(self.settings[paper], self.available_blocks)

    def paper_blocks(self, paper: str) -> list[str]:
        wanted = self.wanted_blocks(paper)
        blocks = usable_blocks(paper, wanted, self.available_blocks, self._to_get(wanted))
        self.require_atlases(blocks, f"Or name a packaged atlas, like aal, in `{paper}: blocks`.")
        return blocks

    def _to_get(self, blocks: list[str]) -> str:
        if download := self.to_download(blocks):
            return download
        of_scans = [block for block in blocks if atlas_of(block) or block in _OF_T1_SCANS]
        ways = [f"add scans to the cohort, for {', '.join(of_scans)}"] * bool(of_scans)
        if "snp" in blocks:
            ways.append("name genotype files under `cohort: genotypes`, for snp")
        if set(blocks).difference(of_scans):
            ways.append("name columns of your table under `cohort: blocks`")
        return f"To get one, {'; or '.join(ways)}."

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
        PAPERS[paper].check(self.settings[paper], {*self.baseline_counts, *self.derived_classes})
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


def _measured(index: Index, scope: Scope, block: str) -> set[str]:
    if block in index.blocks:
        columns = index.blocks[block].values()
        return {
            visit.participant
            for row, visit in enumerate(index.visits)
            if visit.month == 0 and any(values[row] is not None for values in columns)
        }
    if block == "snp":
        return set(index.genotyped)
    scans = scans_in(index, scope, PET if block.startswith("pet_") else T1)
    return {scan.participant for scan in scans if scan.month == 0}
