"""The cohort's result tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import pandas as pd

from alzflow.cohort.flow import all_exclusions, cohort_flow
from alzflow.cohort.index import Exclusion, Index, Scan
from alzflow.cohort.losses import Loss, count_losses, shares
from alzflow.cohort.outcomes import Outcome, outcomes
from alzflow.cohort.scope import T1
from alzflow.cohort.verdicts import Verdict, too_many_failed
from alzflow.errors import InputError
from alzflow.tsv import write_tsv

_EXAMPLES = 5
_SCAN_COLUMNS = [
    *("participant", "month", "modality", "path", "scan", "qc"),
    *("image", "description", "date", "field_strength", "level", "chain"),
]


def write_accepted(index: Index, verdicts: Sequence[Verdict], folder: Path) -> None:
    """Write what the analyses read, which holds no source path. Stop if too many scans failed."""
    write_accepted_scans(verdicts, T1, folder / "accepted.tsv")
    accepted = [verdict for verdict in verdicts if verdict.accepted]
    write_tsv(_visits(index, accepted), folder / "visits.tsv")
    columns = [column.name for column in fields(Outcome)]
    courses = pd.DataFrame(map(vars, outcomes(index.visits)), columns=columns)
    months = {name: "Int64" for name in columns if "month" in name}
    write_tsv(courses.astype(months), folder / "outcomes.tsv")


def write_accepted_scans(verdicts: Sequence[Verdict], chain: str, path: Path) -> None:
    """List those that are accepted, unless too many of the chain's own scans failed."""
    own = [v for v in verdicts if v.chain == chain and not v.unanchored]
    _stop_if_too_many_failed(own, path.parents[1] / "qc" / "index.html")
    rows = [(*v.scan.key, str(v.scan.prefix(Path()))) for v in verdicts if v.accepted]
    write_tsv(pd.DataFrame(rows, columns=["participant", "month", "prefix"]), path)


def write_views(index: Index, verdicts: Sequence[Verdict], folder: Path) -> None:
    """Write the tables that tell people which scans were used, and what was left out."""
    exclusions = pd.DataFrame(
        map(vars, all_exclusions(index, verdicts)), columns=[f.name for f in fields(Exclusion)]
    )
    scans = [
        _scan_row(v.scan, v.path, v.outcome) | {"level": v.status.get("level"), "chain": v.chain}
        for v in verdicts
        if v.accepted
    ]
    settled: set[tuple] = {(v.scan.modality, *v.scan.key) for v in verdicts}
    settled |= {(e.item, e.participant, e.month) for e in index.exclusions}
    scans += [
        _scan_row(scan, scan.candidates[0], "Not checked")
        for scan in index.scans + index.pet
        if (scan.modality, *scan.key) not in settled
    ]
    write_tsv(exclusions.astype({"month": "Int64"}), folder / "exclusions.tsv")
    write_tsv(cohort_flow(index, verdicts), folder / "flow.tsv")
    losses = pd.DataFrame(count_losses(index, verdicts), columns=Loss._fields)
    write_tsv(losses, folder / "qc_losses.tsv")
    write_tsv(pd.DataFrame(scans, columns=_SCAN_COLUMNS), folder / "scans.tsv")


def _scan_row(scan: Scan, path: str, outcome: str) -> dict[str, object]:
    series = dict(scan.series[scan.candidates.index(path)]) if scan.series else {}
    return {**vars(scan), **series, "path": path, "scan": scan.stem, "qc": outcome}


def _stop_if_too_many_failed(verdicts: Sequence[Verdict], qc_page: Path) -> None:
    # A scan that the user has rejected has been looked at, so it no longer counts.
    failed = [v for v in verdicts if not v.accepted and v.override != "reject"]
    if not too_many_failed(len(failed), len(verdicts)):
        return
    totals = Counter(verdict.diagnosis for verdict in verdicts)
    failures = Counter(verdict.diagnosis for verdict in failed)
    examples = [f"  - {v.name}: {' '.join(v.status['failures'])}" for v in failed[:_EXAMPLES]]
    lines = [
        f"{len(failed)} of {len(verdicts)} scans failed quality control, which is over a fifth: "
        f"{shares(failures, totals)}. For example:",
        *examples,
        f"Look at them in {qc_page}. Then replace the files, or list each scan under "
        "`qc: {accept: [...], reject: [...]}` in the settings, and run again.",
    ]
    raise InputError("\n".join(lines))


def _visits(index: Index, accepted: Sequence[Verdict]) -> pd.DataFrame:
    visits = pd.DataFrame(map(vars, index.visits))
    source = "sheet"
    # Two tools' estimates differ by more than people do, so a column never mixes them.
    if visits["icv"].isna().all():
        measured = {
            (v.scan.participant, v.scan.month): v.status["volumes"]["icv"] for v in accepted
        }
        visits["icv"] = [measured.get((visit.participant, visit.month)) for visit in index.visits]
        source = "scan"
    visits["icv_source"] = [source if known else None for known in visits["icv"].notna()]
    return visits
