"""The chains that process scans, and the visits that each is wanted for."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from alzflow.cohort.index import Exclusion, Index, Scan

# The deformable chain, the PET chain, and the light alignment of a person's T1s over time.
T1, PET, LONGITUDINAL = "t1", "pet", "longitudinal"

Key = tuple[str, int]
# By chain, each participant's months. A visit may be in it and yet have no scan.
Scope = Mapping[str, Mapping[str, list[int]]]


def keys(scope: Scope, chain: str) -> set[Key]:
    return {(name, month) for name, months in scope.get(chain, {}).items() for month in months}


def by_participant(visits: Iterable[Key]) -> dict[str, list[int]]:
    months: dict[str, list[int]] = {}
    for name, month in sorted(visits):
        months.setdefault(name, []).append(month)
    return months


def scans_in(index: Index, scope: Scope, chain: str) -> list[Scan]:
    """Those that the chain processes. A PET needs its visit's T1, and a follow-up its baseline."""
    wanted = keys(scope, chain)
    with_t1 = {scan.key for scan in index.scans}
    return [
        scan
        for scan in (index.pet if chain == PET else index.scans)
        if scan.key in wanted and anchor(scan.key, chain) in with_t1
    ]


def anchor(visit: Key, chain: str) -> Key:
    """The visit whose T1 a scan is aligned to."""
    return (visit[0], 0) if chain == LONGITUDINAL else visit


def with_absences(index: Index, scope: Scope) -> Index:
    """The index with a reason for every scan that is wanted and missing, and for no other."""
    known = {(e.item, e.participant, e.month): e for e in index.exclusions}
    exclusions = [e for e in index.exclusions if e.item not in (T1, PET)]
    for chain in scope:
        modality, scans = (PET, index.pet) if chain == PET else (T1, index.scans)
        found = {scan.key for scan in scans}
        lost = keys(scope, chain) - {scan.key for scan in scans_in(index, scope, chain)}
        for visit in index.visits:
            if (key := (visit.participant, visit.month)) not in lost:
                continue
            if key in found:
                cause, reason = "No T1 to align it to", "there is no T1 to align the scan to"
            elif given := known.get((modality, *key)):
                cause, reason = given.cause, given.reason
            else:
                title = modality.upper()
                cause, reason = f"No {title} at the visit", f"the visit has no usable {title}"
            exclusions.append(Exclusion(*key, "files", chain, reason, cause, visit.diagnosis))
    return replace(index, exclusions=exclusions)
