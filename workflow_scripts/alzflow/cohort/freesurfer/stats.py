"""One subject's stats files."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path

from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.errors import InputError

# The first of each that a subject has is read. FastSurfer writes only the later ones.
_VOLUME_FILES = ("aseg.stats", "aseg+DKT.stats", "aseg+DKT.VINN.stats")
_PARCELLATIONS = {"aparc": "Desikan", "aparc.DKTatlas.mapped": "DKT", "aparc.mapped": "DKT"}
# Before version 7, a file gives only the revision of the program that wrote it.
_RELEASES = {"1.121": "6.0"}
_MAX_BYTES = 2**20


@dataclass(frozen=True)
class Subject:
    # Subjects are comparable only if this is the same.
    version: str
    thickness: dict[str, float]
    volume: dict[str, float]
    icv_ml: float | None


def stats_files(folder: Path) -> list[Path]:
    """The volumes' file, then both hemispheres' if there are any. None without the first."""
    stats = folder / "stats"
    # Path.is_file would raise for a name that is too long, or in a folder that is closed to us.
    if not os.access(stats, os.X_OK):
        return []
    volumes = [stats / name for name in _VOLUME_FILES if (stats / name).is_file()]
    for atlas in _PARCELLATIONS:
        sides = [stats / f"{side}.{atlas}.stats" for side in ("lh", "rh")]
        if volumes and all(map(Path.is_file, sides)):
            return [volumes[0], *sides]
    return volumes[:1]


def read_subject(files: list[Path]) -> Subject:
    header, volumes = _read(files[0], "Volume_mm3")
    volumes = {name.removesuffix("-Proper"): value for name, value in volumes.items()}
    thickness = {
        f"{file.name[:2]}_{region}": value
        for file in files[1:]
        for region, value in _read(file, "ThickAvg")[1].items()
        if value  # a region without vertices is written as 0
    }
    version = _version(header)
    if files[1:]:
        version += f", {_PARCELLATIONS[files[1].name[3:].removesuffix('.stats')]} regions"
    else:
        version += ", without surfaces"
    icv = re.search(r"(?m)^# Measure \w+, (?:eTIV|ICV), [^,]*, ([0-9]+(\.[0-9]*)?),", header)
    return Subject(
        version,
        {name: thickness[name] for name in THICKNESS if name in thickness},
        {name: volumes[name] for name in VOLUME if name in volumes},
        round(float(icv[1]) / 1000, 3) if icv else None,
    )


def _version(header: str) -> str:
    if match := re.search(r"(?m)^# FastSurfer_version +v?([0-9]+\.[0-9]+)", header):
        return f"FastSurfer {match[1]}"
    if match := re.search(r"(?m)^# cvs_version +\$Id: \S+ ([0-9.]+)", header):
        return f"FreeSurfer {_RELEASES.get(match[1], f'with mri_segstats {match[1]}')}"
    match = re.search(r"(?m)^# cvs_version +([0-9]+\.[0-9]+|\S+)", header)
    return f"FreeSurfer {match[1] if match else 'of unknown version'}"


def _read(path: Path, column: str) -> tuple[str, dict[str, float]]:
    """The header's text, and the column's value for each structure."""
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over 1 MB, which no stats file is")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    header, _, table = text.partition("# ColHeaders")
    names, *rows = [line.split() for line in table.splitlines() if line.strip()] or [[]]
    if not {"StructName", column} <= set(names):
        raise InputError(f"{path} is cut short, or has no table with a column {column}")
    rows = [row for row in rows if not row[0].startswith("#")]
    # The cortical tables do not state their length, but always end with the insula.
    stated = re.search(r"(?m)^# NRows +([0-9]+)", header)
    whole = len(rows) == int(stated[1]) if stated else any("insula" in row for row in rows)
    if not whole or any(len(row) != len(names) for row in rows):
        raise InputError(f"{path} is cut short: rows or cells of its table are missing")
    values = {}
    for row in rows:
        name, cell = row[names.index("StructName")], row[names.index(column)]
        try:
            value = float(cell)
        except ValueError:
            raise InputError(f"{path}: {column} of {name} is {cell!r}, not a number") from None
        if math.isfinite(value):
            values[name] = value
    return header, values
