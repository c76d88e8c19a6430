"""`alzflow check`: what a study holds, what it lacks and what a run will cost."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alzflow.cli.atlas_checks import atlas_dir_problems, custom_atlas_problems, downloads
from alzflow.cohort.adni.needs import TABLE_BLOCKS
from alzflow.cohort.build import build_index
from alzflow.cohort.index import Index
from alzflow.cohort.outcomes import outcomes
from alzflow.cohort.stages import IMPAIRED, stage
from alzflow.cohort.verdicts import check_overrides
from alzflow.errors import InputError
from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.imaging.outputs import ScanFiles
from alzflow.layout import study_config
from alzflow.papers.registry import PAPERS, folds_and_repeats
from alzflow.papers.selection import select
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
_CONVERSION_MONTHS = 24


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
            plan = Plan(settings, index)
            print(*_found(index), *_not_found(plan), sep="\n")
            with collecting():
                keep_apart(study, (path for scan in index.scans for path in scan.candidates))
            with collecting():
                check_overrides(index, settings["qc"])
            problems += atlas_dir_problems(plan, study)
            print(*_papers(plan), *downloads(plan, study), *_cost(plan, study), sep="\n")
    if problems:
        raise InputError("\n".join(["", "To mend before a run:", *problems]))
    print("\nNo problems found.")
    return 0


def _found(index: Index) -> Iterator[str]:
    people = len({visit.participant for visit in index.visits})
    yield "SIMULATED DATA\n\nCohort" if index.simulated else "Cohort"
    yield f"  {people} participants, {len(index.visits)} visits, {len(index.scans)} with a T1 scan"
    if index.pet:
        yield f"  {len(index.pet)} visits with an FDG-PET scan"
    baselines = [visit for visit in index.visits if visit.month == 0]
    yield f"  At baseline: {_counts(Counter(visit.diagnosis for visit in baselines)) or 'nobody'}"
    for field in ("group", "phase", "field_strength", "amyloid"):
        levels = Counter(getattr(visit, field) for visit in baselines)
        if known := sorted(filter(None, levels)):
            listed = [*known, None] if None in levels else known
            shown = ", ".join(f"{level or 'unknown'} ({levels[level]})" for level in listed)
            yield f"  By {field.replace('_', ' ')}: {shown}"
    yield from _conversions(index)
    for name, features in index.blocks.items():
        yield f"  Block {name}: {len(features)} features, {len(_having(index, name))} at baseline"
    if index.genotyped:
        yield f"  Block snp: {len(index.genotyped)} participants"
    yield from (f"  Note: {note}" for note in index.notes)
    for cause, count in Counter(exclusion.cause for exclusion in index.exclusions).items():
        yield f"  Left out: {cause} ({count})"
        examples = [exclusion for exclusion in index.exclusions if exclusion.cause == cause]
        for example in examples[:_EXAMPLES]:
            month = f", month {example.month}" if example.month else ""
            yield f"    {example.participant}{month}: {example.reason}"


def _conversions(index: Index) -> Iterator[str]:
    impaired = [o for o in outcomes(index.visits) if stage(o.baseline_diagnosis) == IMPAIRED]
    if any(outcome.follow_up_months for outcome in impaired):
        fates = Counter(outcome.dementia_within(_CONVERSION_MONTHS) for outcome in impaired)
        yield (
            f"  MCI after {_CONVERSION_MONTHS} months: {fates[True]} with dementia, "
            f"{fates[False]} without, {fates[None]} not known"
        )


def _not_found(plan: Plan) -> Iterator[str]:
    for block in (*TABLE_BLOCKS, "snp"):
        if block not in plan.blocks and (remedy := plan.to_download([block])):
            yield f"  No block {block}. {remedy}"


def _papers(plan: Plan) -> Iterator[str]:
    for paper in PAPERS:
        yield f"\n{paper}"
        if paper in plan.unsupported:
            yield f"  Cannot run. {plan.unsupported[paper]}"
            continue
        blocks = plan.paper_blocks(paper)
        absent = [block for block in plan.wanted_blocks(paper) if block not in blocks]
        yield f"  Blocks: {', '.join(blocks)}" + f" (absent: {', '.join(absent)})" * bool(absent)
        if remedy := plan.to_download(absent):
            yield f"  {remedy}"
        measured = {block: _having(plan.index, block) for block in blocks}
        for task in plan.tasks(paper):
            sizes = {name: _sizes(plan, paper, task, name, measured) for name in PROTOCOLS}
            differ = sizes["nested"] != sizes["published"]
            for protocol in PROTOCOLS if differ else ["nested"]:
                counts, *losses = sizes[protocol]
                yield f"  {task.name}{f', {protocol}' * differ}: {counts}"
                yield from losses


def _sizes(
    plan: Plan, paper: str, task: Task, protocol: str, measured: dict[str, set[str]]
) -> list[str]:
    """The classes' sizes before any quality control of ours, and who is left out."""
    evaluation = plan.settings["evaluation"]
    admission = PAPERS[paper].admission(plan.settings[paper], protocol)
    chosen = select(task, plan.index.visits, measured, evaluation["confounds"], admission)
    sizes = Counter(dict.fromkeys(task.classes, 0))
    sizes.update(chosen.labels.values())
    folds, _ = folds_and_repeats(paper, evaluation)
    losses = Counter(chosen.left_out.values()).items()
    return [
        task.shortfall(sizes, folds) or _counts(sizes),
        *(f"    {count} left out: {reason}" for reason, count in losses),
    ]


def _having(index: Index, block: str) -> set[str]:
    """Who has some value of the block at baseline."""
    if block in index.blocks:
        columns = index.blocks[block].values()
        return {
            visit.participant
            for row, visit in enumerate(index.visits)
            if visit.month == 0 and any(values[row] is not None for values in columns)
        }
    if block == "snp":
        return set(index.genotyped)
    return {scan.participant for scan in index.scans if scan.month == 0}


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
