"""`alzflow check`: what a study holds, what it lacks and what a run will cost."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alzflow.cli.atlas_checks import atlas_dir_problems, custom_atlas_problems, downloads
from alzflow.cli.cost import cost
from alzflow.cohort.adni.needs import TABLE_BLOCKS
from alzflow.cohort.build import build_index
from alzflow.cohort.index import Index
from alzflow.cohort.outcomes import outcomes
from alzflow.cohort.scope import with_absences
from alzflow.cohort.stages import IMPAIRED, stage
from alzflow.cohort.verdicts import check_overrides
from alzflow.errors import InputError
from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.imaging.surfer import find_program
from alzflow.layout import study_config
from alzflow.papers.registry import PAPERS, folds_and_repeats
from alzflow.settings.load import examine_settings
from alzflow.settings.places import keep_apart, require_cohort
from alzflow.workflow import comparison, radiomics
from alzflow.workflow.plan import Plan
from alzflow.workflow.speed import collect_garbage_rarely

_EXAMPLES = 3
_CONVERSION_MONTHS = 24


def check(study: Path) -> int:
    collect_garbage_rarely()
    settings, faulty = examine_settings([study_config(study)], {})
    problems = [line for lines in faulty.values() for line in lines]
    problems += custom_atlas_problems(settings, study)

    @contextmanager
    def collecting() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            problems.append(str(error))

    if program := settings["run_freesurfer"]["program"]:
        with collecting():
            find_program(program)
    if "cohort" not in faulty:
        with collecting():
            require_cohort(settings["cohort"], study)
            index = build_index(settings["cohort"], study, bool(program))
            plan = Plan(settings, index)
            print(*_found(plan), *_not_found(plan), sep="\n")
            with collecting():
                keep_apart(study, (p for s in index.scans + index.pet for p in s.candidates))
            with collecting():
                check_overrides(index, settings["qc"])
            problems += atlas_dir_problems(plan, study)
            print(*_papers(plan), *_in_no_task(plan), *downloads(plan, study), sep="\n")
            with collecting():
                for line in comparison.describe(plan, study):
                    print(line)
            with collecting():
                for line in radiomics.describe(plan):
                    print(line)
            print(*cost(plan, study), sep="\n")
    if problems:
        raise InputError("\n".join(["", "To mend before a run:", *problems]))
    idle = "" if plan.papers else " But no paper can run on this cohort: see each one above."
    print(f"\nNo problems found.{idle}")
    return 0


def _found(plan: Plan) -> Iterator[str]:
    index = with_absences(plan.index, plan.scope)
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
        size = f"{len(features)} feature{'s' * (len(features) != 1)}"
        yield f"  Block {name}: {size}, {len(plan.having(name))} at baseline"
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
    visits = plan.index.visits
    if unknown := [n for n in ("age", "sex") if all(getattr(v, n) is None for v in visits)]:
        own = "Name your columns under `cohort: columns`."
        remedy = "From ADNI, download PTDEMOG." if plan.settings["cohort"]["adni"] else own
        yield f"  Nobody's {' or '.join(unknown)} is known. {remedy}"
    for block in (*TABLE_BLOCKS, "snp"):
        if block not in plan.blocks and (download := plan.to_download([block])):
            yield f"  No block {block}. {download}"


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
        for task in plan.tasks(paper):
            sizes = {name: _sizes(plan, paper, task, name) for name in PROTOCOLS}
            differ = sizes["nested"] != sizes["published"]
            for protocol in PROTOCOLS if differ else ["nested"]:
                counts, *losses = sizes[protocol]
                yield f"  {task.name}{f', {protocol}' * differ}: {counts}"
                yield from losses


def _in_no_task(plan: Plan) -> Iterator[str]:
    """Such as `Control` beside `CN`, which nothing else would remark on."""
    concerned: set[str] = set()
    for paper in plan.papers:
        for task in plan.tasks(paper):
            chosen = plan.selection(paper, task, "nested")
            concerned.update(chosen.labels, chosen.left_out)
    used = {v.diagnosis for v in plan.index.visits if v.month == 0 and v.participant in concerned}
    unused = Counter({name: n for name, n in plan.baseline_counts.items() if name not in used})
    if plan.papers and unused:
        yield f"\nIn no paper's task: {_counts(unused)}"
        yield "  To include them, spell their diagnosis as above, or name it under `tasks`."


def _sizes(plan: Plan, paper: str, task: Task, protocol: str) -> list[str]:
    """The classes' sizes before any quality control of ours, and who is left out."""
    chosen = plan.selection(paper, task, protocol)
    sizes = Counter(dict.fromkeys(task.classes, 0))
    sizes.update(chosen.labels.values())
    folds, _ = folds_and_repeats(paper, plan.settings["evaluation"])
    losses = Counter(chosen.left_out.values()).items()
    return [
        task.shortfall(sizes, folds) or _counts(sizes),
        *(f"    {count} left out: {reason}" for reason, count in losses),
    ]


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())
