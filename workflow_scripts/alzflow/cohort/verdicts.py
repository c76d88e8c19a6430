"""Which scans are used: quality control's findings, and the user's overrides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from alzflow.cohort.index import Exclusion, Index, Scan
from alzflow.cohort.problems import Problems, quoted, suggestion
from alzflow.cohort.scope import PET, T1, anchor

Overrides = Mapping[str, Sequence[str]]
# The content of status files, by `Scan.stem`.
Statuses = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Verdict:
    scan: Scan
    diagnosis: str
    status: Mapping[str, Any]
    # "accept", "reject", or None if the settings do not name this scan
    override: str | None
    chain: str = T1
    # The T1 that the scan is aligned to is not accepted.
    unanchored: bool = False

    @property
    def name(self) -> str:
        return _names(self.scan)[0]

    @property
    def passed(self) -> bool:
        return self.status["processed"] and not self.status["failures"]

    @property
    def accepted(self) -> bool:
        if self.unanchored:
            return False
        if self.override:
            return self.override == "accept" and self.status["processed"]
        return self.passed

    @property
    def path(self) -> str:
        return self.scan.candidates[self.status["candidate"] or 0]

    @property
    def outcome(self) -> str:
        if self.accepted:
            return "Passed" if self.passed else "Accepted in the settings"
        if self.override == "reject":
            return "Rejected in the settings"
        if self.unanchored:
            return "Aligned to a T1 that is not accepted"
        return "Failed quality control" if self.status["processed"] else "Could not be processed"

    def exclusions(self) -> list[Exclusion]:
        def excluded(item: str, cause: str, reason: str) -> Exclusion:
            scan = self.scan
            return Exclusion(
                scan.participant, scan.month, "qc", item, reason, cause, self.diagnosis
            )

        found = []
        if not self.accepted:
            reasons = [f"{self.outcome}.", *self.status["failures"]]
            if self.override == "accept" and not self.unanchored:
                reasons.append("`qc.accept` cannot apply, as there are no maps to use.")
            found.append(excluded(self.chain, self.outcome, " ".join(reasons)))
        tried = {other["candidate"]: other["reason"] for other in self.status["passed_over"]}
        for rank, path in enumerate(self.scan.candidates):
            if path != self.path:
                reason = tried.get(rank, "not needed, as a better-ranked image passed")
                item = f"{self.scan.modality} candidate"
                found.append(excluded(item, "Passed over", f"{path}: {reason}"))
        return found


def too_many_failed(failed: int, total: int) -> bool:
    """So many failures point to a common cause, and would bias whatever is left."""
    return failed >= 5 and 5 * failed > total


def check_overrides(index: Index, qc: Overrides) -> None:
    problems = Problems("The setting `qc`")
    # Someone who is filtered out today may stay in the settings for tomorrow.
    known = {visit.participant for visit in index.visits}
    known |= {exclusion.participant for exclusion in index.exclusions}
    known |= {name for scan in index.scans + index.pet for name in _names(scan)}
    for action in ("accept", "reject"):
        for name in qc.get(action, ()):
            if name not in known:
                problems.add(
                    f"{action}: {quoted(str(name))} is not in the cohort"
                    + suggestion(str(name), known),
                    "Name a participant, or one scan as the QC page does (sub-01_ses-M000).",
                )
    for name in sorted(set(qc.get("accept", ())) & set(qc.get("reject", ())), key=str):
        problems.add(f"{quoted(str(name))} is both accepted and rejected", "Keep one of the two.")
    problems.raise_if_any()


def judge(
    index: Index,
    statuses: Statuses,
    qc: Overrides,
    further: Mapping[str, Statuses] | None = None,
) -> list[Verdict]:
    """A verdict on each T1 in `statuses`, then on each scan of the `further` chains."""
    check_overrides(index, qc)
    diagnoses = {(visit.participant, visit.month): visit.diagnosis for visit in index.visits}
    verdicts: list[Verdict] = []
    for chain, found in {T1: statuses, **(further or {})}.items():
        anchors = {v.scan.key for v in verdicts if v.chain == T1 and v.accepted}
        verdicts += [
            Verdict(
                scan,
                diagnoses[scan.key],
                found[scan.stem],
                override_of(scan, qc),
                chain,
                unanchored=chain != T1 and anchor(scan.key, chain) not in anchors,
            )
            for scan in (index.pet if chain == PET else index.scans)
            if scan.stem in found
        ]
    return verdicts


def override_of(scan: Scan, qc: Overrides) -> str | None:
    named = (action for name in _names(scan) for action in qc if name in qc[action])
    return next(named, None)


def _names(scan: Scan) -> tuple[str, ...]:
    """What the settings may call a scan. The most specific name wins.

    A PET has its own name alone, so that accepting a T1 never accepts a PET unseen.
    """
    return (f"{scan.stem}_pet",) if scan.modality == PET else (scan.stem, scan.participant)
