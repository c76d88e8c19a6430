"""report.html: one offline page, drawn only from result files that name no participant."""

import base64
import hashlib
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from PIL import Image

from alzflow.cohort.losses import read_losses
from alzflow.cohort.unequal_losses import notices
from alzflow.files import read_json
from alzflow.papers.exhibits import SOURCE_TITLES
from alzflow.papers.registry import PAPERS
from alzflow.report.draw import publish
from alzflow.report.flow import flow_table
from alzflow.report.methods import Methods
from alzflow.report.overview import describe_overview
from alzflow.report.path_free import without_paths
from alzflow.report.people import demographics
from alzflow.report.templating import write_page
from alzflow.tsv import MISSING, read_tsv, read_tsv_text

OVERVIEW = "overview"
NOT_PAPERS = ("compare", "audit")
_LONG_TEXT = 24
# 200 dots per inch of a printed page, and the greatest height that WebP allows.
_PICTURE_PIXELS = 1420, 16383
_WITH_INTERVAL = re.compile(r"(.+) \((.+ to .+)\)")


def write_report(
    results: Path, analyses: Sequence[str], cognitive: Path | None = None, simulated: bool = False
) -> None:
    """`analyses` names the folders of the papers, the comparison and the audit that it covers."""
    cohort = results / "cohort"
    overview = describe_overview([results / name for name in analyses if name not in NOT_PAPERS])
    overview.exhibits += [
        flow_table(read_tsv(cohort / "flow.tsv"), "2"),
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
        notices=notices(read_losses(cohort / "qc_losses.tsv")),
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
    if output["kind"] == "figure":
        return {"webp": _base64(_small_picture(stem.with_suffix(".png")))}
    # The caption says what a simulated table's last column does.
    lines = read_tsv_text(stem.with_suffix(".tsv"))
    columns = list(zip(*lines, strict=True))[: -1 if simulated else None]
    shown = [
        column
        for at, column in enumerate(columns)
        if at < output["stubs"] or set(column[1:]) != {MISSING}
    ]
    header, *rows = zip(*shown, strict=True)
    cells = [list(map(_cell, row)) for row in rows]
    files = {end: _base64(stem.with_suffix(f".{end}").read_bytes()) for end in ("tsv", "tex")}
    return {
        "header": header,
        "has_empty_columns": len(shown) < len(columns),
        "rows": cells,
        "kinds": _kinds(header, cells, output["stubs"]),
        **files,
    }


def _small_picture(png: Path) -> bytes:
    """The page is sent by mail, and pictures are most of its size."""
    encoded = io.BytesIO()
    with Image.open(png) as picture:
        picture.thumbnail(_PICTURE_PIXELS, Image.Resampling.HAMMING)
        picture.save(encoded, "webp", quality=80, method=2)
    return encoded.getvalue()


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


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
