"""Giving each scan in Analyze the axes of `cohort.analyze_axes`, or asking for them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from alzflow.cohort.analyze import any_lacks_axes, lacks_axes, start_in
from alzflow.cohort.index import Index, Scan
from alzflow.cohort.problems import Problems

_REMEDY = (
    "Set `cohort.analyze_axes` to the directions in which the three stored axes run, with one "
    "letter from each of L or R, A or P, and S or I. For OASIS-1, write "
    "`cohort: {analyze_axes: ASL}` (anterior, superior, left). Release 0.4.0 assumed LAS. If T1 "
    "and PET are stored differently, give each its own, as in `{t1: ASL, pet: LAS}`. Take left "
    "and right from the data's documentation, because a mirrored T1 cannot be detected."
)


def with_analyze_axes(
    index: Index, setting: str | Mapping[str, str] | None, study: Path, problems: Problems
) -> Index:
    """No other scan is given the axes, so that changing them reruns no other."""

    def given_axes(scans: list[Scan], modality: str) -> list[Scan]:
        axes = setting.get(modality) if isinstance(setting, Mapping) else setting
        found = {scan.key: path for scan in scans if (path := _in_analyze(scan, study))}
        if axes:
            return [replace(s, analyze_axes=axes.upper()) if s.key in found else s for s in scans]
        if found:
            first, *others = found.values()
            more = f" (and {len(others)} more)" if others else ""
            problems.add(
                f"the {modality.upper()} scan {first}{more} is in the Analyze format, which does "
                "not say which way its axes run",
                _REMEDY,
            )
        return scans

    return replace(index, scans=given_axes(index.scans, "t1"), pet=given_axes(index.pet, "pet"))


def _in_analyze(scan: Scan, study: Path) -> str | None:
    """The first candidate that needs the setting."""
    if scan.series:
        needs = (series["lacks_axes"] for series in scan.series)
    else:
        needs = (_lacks_axes(study / path, scan.modality) for path in scan.candidates)
    return next((path for path, need in zip(scan.candidates, needs, strict=True) if need), None)


def _lacks_axes(path: Path, modality: str) -> bool:
    # A T1's folder is always DICOM. A PET's may hold a file for each frame.
    if modality == "pet" and path.is_dir():
        return any_lacks_axes(_names_under(path), start_in(path))
    return lacks_axes(path.name, start_in(path.parent))


def _names_under(folder: Path, prefix: str = "") -> Iterator[str]:
    """One by one, so that a folder of DICOM files is left at the first of them."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _names_under(folder / entry.name, f"{prefix}{entry.name}/")
            elif not entry.name.startswith("."):
                yield prefix + entry.name
