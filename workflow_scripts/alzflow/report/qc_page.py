"""qc/index.html: every scan's picture and measures, worst first."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from alzflow.cohort.flow import all_exclusions, cohort_flow
from alzflow.cohort.index import Index
from alzflow.cohort.verdicts import Verdict
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.quality import CUT_OFFS, CutOff
from alzflow.report.templating import flow_table, write_page


def write_qc_page(index: Index, verdicts: Sequence[Verdict], results: Path) -> None:
    folder = results / "qc"
    write_page(
        folder / "index.html",
        "qc.html",
        simulated=index.simulated,
        outcomes=Counter(verdict.outcome for verdict in verdicts).most_common(),
        flow=flow_table(cohort_flow(index, verdicts)),
        cut_offs=[(cut_off, _allowed(cut_off)) for cut_off in CUT_OFFS],
        scans=[_card(verdict, results, folder) for verdict in sorted(verdicts, key=_margin)],
        unlisted=[e for e in all_exclusions(index, verdicts) if e.stage == "files"],
    )


def _margin(verdict: Verdict) -> tuple[bool, float]:
    margin = verdict.status["measures"].get("margin")
    return verdict.passed, -math.inf if margin is None else margin


def _card(verdict: Verdict, results: Path, folder: Path) -> dict[str, Any]:
    picture = ScanFiles(verdict.scan.prefix(results)).picture
    measures = verdict.status["measures"]
    return {
        "verdict": verdict,
        "picture": quote(os.path.relpath(picture, folder)) if picture.is_file() else None,
        "measures": [
            (cut_off.title, value, _allowed(cut_off), cut_off.margin(value) >= 0)
            for cut_off in CUT_OFFS
            if (value := measures.get(cut_off.measure)) is not None
        ],
        "passed_over": [e.reason for e in verdict.exclusions() if e.item == "t1 candidate"],
    }


def _allowed(cut_off: CutOff) -> str:
    if cut_off.high is None:
        return f"≥ {cut_off.low:g}"
    return f"≤ {cut_off.high:g}" if cut_off.low is None else f"{cut_off.low:g} to {cut_off.high:g}"
