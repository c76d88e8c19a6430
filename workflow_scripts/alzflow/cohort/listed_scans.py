"""The images that a sheet or a BIDS folder lists: which of them exist, and that none is shared."""

import os
from pathlib import Path

from alzflow.cohort.entries import Entry
from alzflow.cohort.index import Exclusion, Scan
from alzflow.cohort.labels import bids_label
from alzflow.cohort.problems import Problems, quoted
from alzflow.cohort.scan_files import same_images
from alzflow.cohort.verdicts import too_many_failed


def exists(path: Path) -> bool:
    # Path.exists would raise for a name that is too long, or in a folder that is closed to us.
    return os.path.exists(path)  # noqa: PTH110


def listed_scans(
    entries: list[Entry], modality: str, study: Path, problems: Problems
) -> tuple[list[Scan], list[Exclusion]]:
    if not any(entry.images.get(modality) for entry in entries):
        return [], []
    title = modality.upper()
    scans, exclusions, lost = [], [], []
    for entry in entries:
        present = [path for path in entry.images[modality] if exists(study / path)]
        reasons = [f"{p} does not exist" for p in entry.images[modality] if p not in present]
        item = f"{modality} candidate" if present else modality
        if reasons:
            cause = f"{title} not found"
            exclusions.append(entry.exclusion("files", item, cause, "; ".join(reasons)))
        if present:
            label, candidates = bids_label(entry.participant), list(map(str, present))
            scans.append(Scan(entry.participant, entry.month, modality, label, candidates))
        elif reasons:
            lost.append(f"{entry.row.place}: {reasons[0]}")
        else:
            cause = f"No {title} listed"
            exclusions.append(entry.exclusion("files", item, cause, f"no {title} is listed"))

    if not scans or too_many_failed(len(lost), len(lost) + len(scans)):
        for cause in lost:
            problems.add(
                cause,
                "Too many scans are missing to go on. A sheet's paths start from the sheet's "
                "own folder. Correct them, empty the cells of scans that you do not have, or set "
                f"`cohort: {{columns: {{{modality}: null}}}}` to go without them all.",
            )
    return scans, exclusions


def refuse_shared_images(entries: list[Entry], study: Path, problems: Problems) -> None:
    images = [
        (entry, modality, path)
        for entry in entries
        for modality, paths in entry.images.items()
        for path in paths
        if exists(study / path)
    ]
    for group in same_images([study / path for *_, path in images]):
        first, first_modality, first_path = images[group[0]]
        for entry, modality, path in (images[position] for position in group[1:]):
            if entry is not first or modality != first_modality:
                problems.add(
                    f"{entry.row.place}: {path} of {quoted(entry.participant)} is the same scan "
                    f"as {first_path} of {quoted(first.participant)} at {first.row.place}",
                    "Give each visit its own scan.",
                )
