"""report.html: one offline page, drawn only from result files that name no participant."""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from alzflow.files import read_json
from alzflow.papers.exhibits import SOURCE_TITLES
from alzflow.papers.registry import PAPERS
from alzflow.report.draw import publish
from alzflow.report.methods import Methods
from alzflow.report.overview import describe_overview
from alzflow.report.path_free import without_paths
from alzflow.report.people import demographics, flow_exhibit
from alzflow.report.templating import write_page
from alzflow.tsv import MISSING, read_tsv_text

OVERVIEW = "overview"
NOT_PAPERS = ("compare", "audit")
_LONG_TEXT = 24
_WITH_INTERVAL = re.compile(r"(.+) \((.+ to .+)\)")


def write_report(
    results: Path, analyses: Sequence[str], cognitive: Path | None = None, simulated: bool = False
) -> None:
    """`analyses` names the folders of the papers, the comparison and the audit that it covers."""
    cohort = results / "cohort"
    overview = describe_overview([results / name for name in analyses if name not in NOT_PAPERS])
    overview.exhibits += [
        flow_exhibit(cohort / "flow.tsv", "2"),
        demographics(cohort / "visits.tsv", cognitive, "3"),
    ]
    publish(overview, results / OVERVIEW, {}, simulated)

    chapters = {name: _chapter(results / name, simulated) for name in analyses}
    records = [read_json(results / name / "provenance.json") for name in ("cohort", *analyses)]
    settings = {key: value for record in records for key, value in record["settings"].items()}
    methods = Methods(settings, [record["software"] for record in records], chapters, simulated)
    write_page(
        results / "report.html",
        "report.html",
        simulated=simulated,
        overview=_chapter(results / OVERVIEW, simulated),
        chapters=list(chapters.values()),
        absent=[paper for paper in PAPERS if paper not in analyses],
        methods=methods.paragraphs(),
        references=methods.references,
        versions=methods.versions(),
        inputs=_inputs(records),
        settings=yaml.safe_dump(
            _shareable(settings), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )


def _inputs(records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    inputs = {name: prints for record in records for name, prints in record["inputs"].items()}
    listed = " ".join(sorted(each for prints in inputs.values() for each in prints))
    return {"count": len(inputs), "checksum": hashlib.sha256(listed.encode()).hexdigest()[:32]}


def _shareable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Paths and the lists of overruled scans may name people."""
    return without_paths(settings) | {"qc": {key: len(of) for key, of in settings["qc"].items()}}


def _chapter(folder: Path, simulated: bool) -> dict[str, Any]:
    about = read_json(folder / "outputs.json")
    outputs = [output | _content(folder, output, simulated) for output in about["outputs"]]
    return {"citation": None, "skipped": [], **about, "name": folder.name, "outputs": outputs}


def _content(folder: Path, output: Mapping[str, Any], simulated: bool) -> dict[str, Any]:
    stem = folder / f"{output['kind']}s" / output["name"]
    endings = ("png",) if output["kind"] == "figure" else ("tsv", "tex")
    files = {end: base64.b64encode(stem.with_suffix(f".{end}").read_bytes()) for end in endings}
    content: dict[str, Any] = {end: encoded.decode() for end, encoded in files.items()}
    if output["kind"] == "table":
        # The caption says what a simulated table's last column does.
        lines = read_tsv_text(stem.with_suffix(".tsv"))
        header, *rows = (line[:-1] if simulated else line for line in lines)
        cells = [list(map(_cell, row)) for row in rows]
        content |= {
            "header": header,
            "rows": cells,
            "kinds": _kinds(header, cells, output["stubs"]),
        }
    return content


def _kinds(header: Sequence[str], rows: Sequence[Sequence[tuple]], stubs: int) -> list[str]:
    """Each column's CSS classes."""
    kinds = []
    for at, title in enumerate(header):
        long = any(len(row[at][0]) > _LONG_TEXT for row in rows)
        kind = "long" if long else "number" if at >= stubs else ""
        kinds.append(f"{kind} result" if title == SOURCE_TITLES["nested"] else kind)
    return kinds


def _cell(text: str) -> tuple[str, str | None]:
    """The value, and its interval if it has one."""
    if found := _WITH_INTERVAL.fullmatch(text):
        return found[1], found[2]
    return "\N{EN DASH}" if text == MISSING else text, None
