"""Run the user's FreeSurfer or FastSurfer on the image that a visit's T1 chain chose."""

from pathlib import Path
from typing import Any

from alzflow.files import read_json, write_json
from alzflow.imaging.candidates import source
from alzflow.imaging.reading import read_scan
from alzflow.imaging.surfer import SurferFiles
from alzflow.imaging.surfer_run import reconstruct


def run(
    candidates: list[Path | dict[str, Any]],
    status: Path,
    override: str | None,
    program: str,
    options: list[str],
    results: Path,
    stem: str,
) -> None:
    files, t1 = SurferFiles(results, stem), read_json(status)
    measures: dict[str, Any] = {"format": 1}
    # Hours are not spent on a scan that no analysis will use.
    if t1["processed"] and (override == "accept" if override else not t1["failures"]):
        scan = read_scan(source(candidates[t1["candidate"]]))
        measures |= vars(reconstruct(scan, program, options, files.subject))
    write_json(files.measures, measures)
