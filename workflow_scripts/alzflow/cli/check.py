"""`alzflow check`: what a study holds, what it lacks and what a run will cost."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alzflow.cli.atlas_checks import atlas_dir_problems, custom_atlas_problems, downloads
from alzflow.cohort.build import build_index
from alzflow.cohort.index import Index
from alzflow.cohort.verdicts import check_overrides
from alzflow.errors import InputError
from alzflow.imaging.outputs import ScanFiles
from alzflow.layout import study_config
from alzflow.papers.registry import PAPERS, folds_and_repeats
from alzflow.settings.load import examine_settings
from alzflow.settings.places import keep_apart, require_cohort
from alzflow.workflow.paths import RESULTS
from alzflow.workflow.plan import Plan

# Round figures for a raw 1 mm head at the default settings, on one core.
_SECONDS_PER_SCAN = 20
_MEGABYTES_PER_SCAN = 15
_SECONDS_PER_PERSON_AND_TASK = 0.5
_SECONDS_PER_STUDY = 60
_EXAMPLES = 3


def check(study: Path) -> int:
    settings, faulty = examine_settings([study_config(study)], {})
    problems = [line for lines in faulty.values() for line in lines]
    problems += custom_atlas_problems(settings, study)

    @contextmanager
    def collecting() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problems.append(str(error))

    if "cohort" not in faulty:
        with collecting():
            require_cohort(settings["cohort"], study)
            index = build_index(settings["cohort"], study)
            print(*_found(index), sep="\n")
            with collecting():
                keep_apart(study, (path for scan in index.scans for path in scan.candidates))
            with collecting():
                check_overrides(index, settings["qc"])
            plan = Plan(settings, index)
            problems += atlas_dir_problems(plan, study)
            print(*_papers(plan), *downloads(plan, study), *_cost(plan, study), sep="\n")
    if problems:
        raise InputError("\n".join(["", "To mend before a run:", *problems]))
    print("\nNo problems found.")
    return 0


def _found(index: Index) -> Iterator[str]:
    people = len({visit.participant for visit in index.visits})
    yield "Cohort"
    yield f"  {people} participants, {len(index.visits)} visits, {len(index.scans)} with a T1 scan"
    baseline = Counter(visit.diagnosis for visit in index.visits if visit.month == 0)
    yield f"  At baseline: {_counts(baseline) or 'nobody'}"
    for name, features in index.blocks.items():
        yield f"  Block {name}: {len(features)} features"
    yield from (f"  Note: {note}" for note in index.notes)
    for cause, count in Counter(exclusion.cause for exclusion in index.exclusions).items():
        yield f"  Left out: {cause} ({count})"
        examples = [exclusion for exclusion in index.exclusions if exclusion.cause == cause]
        yield from (f"    {e.participant}: {e.reason}" for e in examples[:_EXAMPLES])


def _papers(plan: Plan) -> Iterator[str]:
    for paper in PAPERS:
        yield f"\n{paper}"
        if paper in plan.unsupported:
            yield f"  Cannot run. {plan.unsupported[paper]}"
            continue
        blocks = plan.paper_blocks(paper)
        absent = [block for block in plan.settings[paper]["blocks"] if block not in blocks]
        yield f"  Blocks: {', '.join(blocks)}" + f" (absent: {', '.join(absent)})" * bool(absent)
        folds, _ = folds_and_repeats(paper, plan.settings["evaluation"])
        people = _people(plan, blocks)
        for task in plan.tasks(paper):
            sizes = Counter({name: people[name] for name in task.classes})
            yield f"  {task.name}: {task.shortfall(sizes, folds) or _counts(sizes)}"


def _people(plan: Plan, blocks: list[str]) -> Counter[str]:
    """People at baseline by diagnosis, with a scan or some value for each block, before any QC."""
    scanned = {(scan.participant, scan.month) for scan in plan.index.scans}
    needs_scan = any(block not in plan.index.blocks for block in blocks)
    tables = [plan.index.blocks[block].values() for block in blocks if block in plan.index.blocks]
    return Counter(
        visit.diagnosis
        for row, visit in enumerate(plan.index.visits)
        if visit.month == 0 and (not needs_scan or (visit.participant, 0) in scanned)
        if all(any(column[row] is not None for column in table) for table in tables)
    )


def _cost(plan: Plan, study: Path) -> Iterator[str]:
    scans = plan.index.scans
    new = sum(not ScanFiles(scan.prefix(study / RESULTS)).status.exists() for scan in scans)
    fitted = sum(
        plan.baseline_counts[name]
        for paper in plan.papers
        for task in plan.tasks(paper)
        for name in task.classes
    )
    cores = os.cpu_count() or 1
    shared = new * _SECONDS_PER_SCAN + fitted * _SECONDS_PER_PERSON_AND_TASK
    minutes = (_SECONDS_PER_STUDY + shared / cores) / 60
    time = f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:.0f} h"
    needed, free = new * _MEGABYTES_PER_SCAN / 1e3, shutil.disk_usage(study).free / 1e9
    yield "\nRough cost of a whole run, at the default settings"
    yield f"  Time: {time} on {cores} cores, with {new} scans still to process"
    yield f"  Disk: {max(needed, 0.1):.1f} GB, with {free:.0f} GB free"
    if needed > free:
        raise InputError(
            f"{study} has {free:.1f} GB free, and the scans' results need about {needed:.1f} GB. "
            "Make room, or move the study."
        )


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())
