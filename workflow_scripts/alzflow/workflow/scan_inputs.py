"""The input functions of the rules that process scans, or gather what comes of them."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.iocontainers import Wildcards

from alzflow.cohort.adni.images.descriptions import kind_of
from alzflow.cohort.index import Scan
from alzflow.cohort.scope import LONGITUDINAL, PET, T1, Scope, by_participant, keys, scans_in
from alzflow.cohort.verdicts import override_of
from alzflow.imaging.pet.levels import UNSTATED, adni_level
from alzflow.workflow import paths, sources, targets
from alzflow.workflow.invocation import Source
from alzflow.workflow.study import Study

Recipe = Callable[[Any], str]


class ScanInputs:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._named: dict[str, dict[tuple[str, str], Scan]] = {}

    def candidates(self, chain: str) -> Callable[[Any], list[Any]]:
        """As `imaging.candidates.source` takes them."""

        def of_scan(wildcards: Any) -> list[Any]:
            scan = self._scan(chain, wildcards)
            found = [Source(c) if isinstance(c, Path) else c for c in sources.candidates(scan)]
            axes = scan.analyze_axes
            return [{"files": files, "axes": axes} for files in found] if axes else found

        return of_scan

    def pet_levels(self, wildcards: Any) -> list[str]:
        scan = self._scan(PET, wildcards)
        kinds = [kind_of(series["description"], True, False) for series in scan.series]
        return [adni_level(kind.version) for kind in kinds] or [UNSTATED] * len(scan.candidates)

    def override(self, wildcards: Any) -> str | None:
        return override_of(self._scan(T1, wildcards), self._study.settings["qc"])

    def _scan(self, chain: str, wildcards: Any) -> Scan:
        if chain not in self._named:
            if not self._study.is_told:
                # All of the chain's jobs are about to be planned. One call reads their images in
                # parallel and saves once, and a chain that no target needs has none read.
                scans = self._study.plan.scans(chain)
                self._study.fingerprints.of(one for s in scans for one in sources.candidates(s))
            every = self._study.every_scan(chain)
            self._named[chain] = {(scan.label, scan.session): scan for scan in every}
        return self._named[chain][wildcards.label, wildcards.session]

    def t1_scope(self, _: Any) -> Scope:
        return self._study.plan.scope_of(T1)

    def t1_statuses(self, _: Any) -> list[Path]:
        return targets.statuses(self._study.plan, self.t1_scope(_))

    def subset_scope(self, wildcards: Any) -> Scope:
        return self._study.plan.scope_of(wildcards.subset)

    def subset_statuses(self, wildcards: Any) -> list[Path]:
        return targets.statuses(self._study.plan, self.subset_scope(wildcards))

    def shown_scope(self, _: Any) -> Scope:
        return self._shown

    def shown_statuses(self, _: Any) -> list[Path]:
        return targets.statuses(self._study.plan, self._shown)

    @cached_property
    def _shown(self) -> Scope:
        """What the views cover: the scans that this run needs, and those processed before."""
        plan, shown = self._study.plan, {}
        asked = {T1, *map(targets.subset_of, targets.blocks(plan, self._study.asked))}
        for chain in plan.scope:
            scans = plan.scans(chain)
            statuses = zip(scans, targets.of_each(scans, paths.STATUS[chain]), strict=True)
            undone = {s.key for s, status in statuses if chain not in asked and not status.exists()}
            if not undone or len(undone) < len(scans):
                shown[chain] = by_participant(keys(plan.scope, chain) - undone)
        return shown

    def accepted(self, wildcards: Any) -> Path:
        return paths.accepted(targets.subset_of(wildcards.block))

    def blocks(self, wildcards: Any) -> list[Path]:
        return targets.scan_blocks(self._study.plan, wildcards.block)

    def t1_recipes(self, t1: Recipe) -> Callable[[Any], list[str]]:
        return lambda _: [t1(_wildcards(scan)) for scan in self._study.plan.scans(T1)]

    def volume_statuses(self, wildcards: Any) -> list[Path]:
        plan = self._study.plan
        return targets.volumes(plan, targets.subset_of(wildcards.block))

    def volume_recipes(self, baseline: Recipe, follow_up: Recipe) -> Callable[[Any], list[str]]:
        def recipes(wildcards: Any) -> list[str]:
            plan = self._study.plan
            scope = plan.scope_of(targets.subset_of(wildcards.block))
            return [
                (follow_up if scan.month else baseline)(_wildcards(scan))
                for scan in scans_in(plan.index, scope, LONGITUDINAL)
            ]

        return recipes


def at_baseline(recipe: Recipe) -> Recipe:
    """The recipe of the same person's baseline."""
    return lambda given: recipe(Wildcards(fromdict={"label": given.label, "session": "M000"}))


def all_of(*recipes: Recipe) -> Callable[[Any], list[str]]:
    return lambda wildcards: [recipe(wildcards) for recipe in recipes]


def _wildcards(scan: Scan) -> Wildcards:
    return Wildcards(fromdict={"label": scan.label, "session": scan.session})
