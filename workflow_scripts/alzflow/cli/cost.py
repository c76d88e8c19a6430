"""What a whole run will cost, roughly: the estimate that ends `alzflow check`."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from alzflow.cohort.scope import LONGITUDINAL, PET, T1
from alzflow.errors import InputError
from alzflow.workflow import paths, targets
from alzflow.workflow.plan import Plan


@dataclass(frozen=True)
class Work:
    title: str
    seconds: float
    megabytes: float


# Round figures for a raw 1 mm head at the default settings, on one core.
_SCANS = {
    T1: Work("T1 scans", 20, 15),
    PET: Work("PET scans", 7, 3),
    LONGITUDINAL: Work("longitudinal volumes", 7, 4),
}
_SURFACES = {
    "freesurfer": Work("FreeSurfer runs", 6 * 3600, 300),
    "fastsurfer": Work("FastSurfer runs", 2 * 3600, 300),
}
# Each includes the paper's share of the comparison.
_SECONDS_PER_PERSON_AND_TASK = {"huang2017": 10, "sanchez2021": 2}
_USUAL_SECONDS_PER_PERSON_AND_TASK = 1
_SECONDS_PER_STUDY = 90


def cost(plan: Plan, study: Path) -> Iterator[str]:
    left = {work: count for work, count in _left_to_do(plan, study) if count}
    fitting = sum(
        len(plan.selection(paper, task, "nested").labels)
        * _SECONDS_PER_PERSON_AND_TASK.get(paper, _USUAL_SECONDS_PER_PERSON_AND_TASK)
        for paper in plan.papers
        for task in plan.tasks(paper)
    )
    cores = os.cpu_count() or 1
    shared = fitting + sum(work.seconds * count for work, count in left.items())
    minutes = (_SECONDS_PER_STUDY + shared / cores) / 60
    time = f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:.0f} h"
    needed = sum(work.megabytes * count for work, count in left.items()) / 1e3
    free = shutil.disk_usage(study).free / 1e9
    scans = ", ".join(f"{count} {work.title}" for work, count in left.items())
    yield "\nRough cost of a whole run, were the imaging and the papers left at their defaults"
    yield f"  Time: {time} on {cores} cores" + f", with {scans} still to process" * bool(scans)
    yield f"  Disk: {max(needed, 0.1):.1f} GB, with {free:.0f} GB free"
    if needed > free:
        raise InputError(
            f"{study} has {free:.1f} GB free, and the scans' results need about {needed:.1f} GB. "
            "Make room, or move the study."
        )


def _left_to_do(plan: Plan, study: Path) -> Iterator[tuple[Work, int]]:
    for chain, work in _SCANS.items():
        statuses = targets.of_each(plan.scans(chain), paths.STATUS[chain])
        yield work, sum(not (study / status).exists() for status in statuses)
    if program := plan.settings["run_freesurfer"]["program"]:
        runs = targets.scan_blocks(plan, "thickness")
        yield _SURFACES[program], sum(not (study / run).exists() for run in runs)
