"""Adds the blocks `thickness` and `volume` to an index, from subjects folders."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from alzflow.cohort.freesurfer.matching import Matcher, subject_folders
from alzflow.cohort.freesurfer.stats import Subject, read_subject, stats_files
from alzflow.cohort.index import Exclusion, Index, Visit
from alzflow.cohort.problems import Problems, quoted
from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.errors import InputError

_BLOCKS = {"thickness": THICKNESS, "volume": VOLUME}


def with_freesurfer(
    index: Index,
    listed: Mapping[tuple[str, int], Path],
    settings: Mapping[str, Any],
    study: Path,
    problems: Problems,
) -> Index:
    """`listed` has the folders that a sheet gives its visits. They outrank the setting's."""
    root = settings.get("freesurfer")
    if not (root or listed):
        return index
    for name in _BLOCKS.keys() & (settings.get("blocks") or {}).keys():
        problems.add(f"the block {name} is also made from FreeSurfer folders", "Rename the block.")
    folders, notes = _match(index, study / root, problems) if root else ({}, [])
    folders |= {v: study / listed[key] for v in index.visits if (key := _key(v)) in listed}
    _check_distinct(folders, problems)
    subjects, exclusions = _read(index.visits, folders, problems)
    if not subjects:
        example = next(iter(folders.values()), study / str(root))
        problems.add(
            f"no visit has a FreeSurfer folder with stats/aseg.stats (see {example})",
            "Correct `cohort.freesurfer`, or the sheet's `freesurfer` column. Folders are named "
            "like 002_S_0295_m12, sub-01 or sub-01_ses-M012.",
        )
        return index

    versions = Counter(subject.version for subject in subjects.values())
    version = max(sorted(versions, reverse=True), key=versions.__getitem__)
    for visit, subject in list(subjects.items()):
        if subject.version != version:
            reason = f"{folders[visit]} is from {subject.version}, and most are from {version}"
            exclusions.append(_exclusion(visit, "Another FreeSurfer version", reason))
            del subjects[visit]
    notes.append(f"Thickness and volume of {len(subjects)} visits come from {version}.")

    visits = index.visits
    # ADNI's estimates go with ADNI's measures, which these replace. A sheet's are the user's.
    has_icv = any(subject.icv_ml for subject in subjects.values())
    if has_icv and (settings.get("adni") or all(visit.icv is None for visit in visits)):
        visits = [replace(v, icv=subjects[v].icv_ml if v in subjects else None) for v in visits]
    others = {name: block for name, block in index.blocks.items() if name not in _BLOCKS}
    return replace(
        index,
        visits=visits,
        blocks=others | _blocks([subjects.get(visit) for visit in index.visits]),
        exclusions=index.exclusions + exclusions,
        notes=index.notes + notes,
        measured_with=index.measured_with | dict.fromkeys(_BLOCKS, version),
    )


def files_read(settings: Mapping[str, Any], study: Path) -> list[Path]:
    """The stats files in the subjects folder that the settings name."""
    found = subject_folders(study / settings["freesurfer"]) if settings.get("freesurfer") else []
    return [file for folder in found for file in stats_files(folder)]


def _key(visit: Visit) -> tuple[str, int]:
    return visit.participant, visit.month


def _match(index: Index, root: Path, problems: Problems) -> tuple[dict[Visit, Path], list[str]]:
    matcher = Matcher(index)
    found = subject_folders(root)
    # The longitudinal stream and its base are made from several visits, later ones among them.
    bases = {folder.name.partition(".long.")[2] for folder in found}
    folders: dict[Visit, Path] = {}
    unused = []
    for folder in found:
        name = "_".join(folder.relative_to(root).parts)
        visit = None if ".long." in name or name in bases else matcher.visit(name)
        if visit is None:
            unused.append(name)
        elif folders.setdefault(visit, folder) != folder:
            problems.add(
                f"{folders[visit]} and {folder} are both of month {visit.month} of "
                f"{quoted(visit.participant)}",
                "Keep one FreeSurfer folder for each visit.",
            )
    if not unused:
        return folders, []
    return folders, [
        f"{len(unused)} FreeSurfer folders, such as {unused[0]}, are of no visit in the cohort "
        "or of the longitudinal stream, and are not used."
    ]


def _check_distinct(folders: Mapping[Visit, Path], problems: Problems) -> None:
    owners: dict[str, Visit] = {}
    for visit, folder in folders.items():
        if (first := owners.setdefault(os.path.realpath(folder), visit)) is not visit:
            problems.add(
                f"{folder} is given to {quoted(first.participant)} at month {first.month} and to "
                f"{quoted(visit.participant)} at month {visit.month}",
                "Give each visit its own FreeSurfer folder.",
            )


def _read(
    visits: list[Visit], folders: Mapping[Visit, Path], problems: Problems
) -> tuple[dict[Visit, Subject], list[Exclusion]]:
    subjects, exclusions = {}, []
    for visit in visits:
        if visit not in folders:
            exclusions.append(_exclusion(visit, "No FreeSurfer folder", "no FreeSurfer folder"))
        elif not (files := stats_files(folders[visit])):
            reason = f"{folders[visit]} has no stats/aseg.stats"
            exclusions.append(_exclusion(visit, "FreeSurfer results not found", reason))
        else:
            try:
                subjects[visit] = read_subject(files)
            except (InputError, PermissionError) as error:
                problems.add(str(error), "Copy the file again, or run that subject again.")
    return subjects, exclusions


def _exclusion(visit: Visit, cause: str, reason: str) -> Exclusion:
    return Exclusion(*_key(visit), "files", "freesurfer", reason, cause, visit.diagnosis)


def _blocks(subjects: list[Subject | None]) -> dict[str, dict[str, list[float | None]]]:
    blocks = {}
    for block, names in _BLOCKS.items():
        rows: list[dict[str, float]] = [
            getattr(subject, block) if subject else {} for subject in subjects
        ]
        present = [name for name in names if any(name in row for row in rows)]
        if present:
            blocks[block] = {name: [row.get(name) for row in rows] for name in present}
    return blocks
