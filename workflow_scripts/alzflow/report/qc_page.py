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
from alzflow.cohort.losses import count_losses
from alzflow.cohort.scope import LONGITUDINAL, PET, T1
from alzflow.cohort.unequal_losses import notices
from alzflow.cohort.verdicts import Verdict
from alzflow.imaging import quality
from alzflow.imaging.chain_files import chain_files
from alzflow.imaging.longitudinal import quality as longitudinal_quality
from alzflow.imaging.pet import quality as pet_quality
from alzflow.imaging.quality import CutOff
from alzflow.report.flow import LEFT_OUT, flow_table
from alzflow.report.templating import write_page

_TITLES = {T1: "T1", PET: "PET", LONGITUDINAL: "follow-up T1"}
_CUT_OFFS = {
    T1: quality.CUT_OFFS,
    PET: pet_quality.CUT_OFFS,
    LONGITUDINAL: longitudinal_quality.CUT_OFFS,
}


def write_qc_page(index: Index, verdicts: Sequence[Verdict], results: Path) -> None:
    folder = results / "qc"
    write_page(
        folder / "index.html",
        "qc.html",
        simulated=index.simulated,
        notices=notices(count_losses(index, verdicts)),
        flow=flow_table(cohort_flow(index, verdicts)),
        left_out=LEFT_OUT,
        sections=[
            _section(chain, own, results, folder)
            for chain in _TITLES
            if (own := [verdict for verdict in verdicts if verdict.chain == chain])
        ],
        unlisted=[e for e in all_exclusions(index, verdicts) if e.stage == "files"],
    )


def _section(chain: str, verdicts: list[Verdict], results: Path, folder: Path) -> dict[str, Any]:
    return {
        "chain": chain,
        "title": _TITLES[chain],
        "outcomes": Counter(verdict.outcome for verdict in verdicts).most_common(),
        "cut_offs": [(cut_off, _allowed(cut_off)) for cut_off in _CUT_OFFS[chain]],
        "cards": [_card(verdict, results, folder) for verdict in sorted(verdicts, key=_margin)],
    }


def _margin(verdict: Verdict) -> tuple[bool, float]:
    margin = verdict.status["measures"].get("margin")
    return verdict.passed, -math.inf if margin is None else margin


def _card(verdict: Verdict, results: Path, folder: Path) -> dict[str, Any]:
    picture = chain_files(verdict.chain, verdict.scan, results).picture
    measures = verdict.status["measures"]
    return {
        "verdict": verdict,
        "picture": quote(os.path.relpath(picture, folder)) if picture.is_file() else None,
        "measures": [
            (cut_off.title, value, _allowed(cut_off), cut_off.margin(value) >= 0)
            for cut_off in _CUT_OFFS[verdict.chain]
            if (value := measures.get(cut_off.measure)) is not None
        ],
        "passed_over": [e.reason for e in verdict.exclusions() if e.item != verdict.chain],
    }


def _allowed(cut_off: CutOff) -> str:
    if cut_off.high is None:
        return f"≥ {cut_off.low:g}"
    return f"≤ {cut_off.high:g}" if cut_off.low is None else f"{cut_off.low:g} to {cut_off.high:g}"
