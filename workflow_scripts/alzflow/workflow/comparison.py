"""The jobs of `compare` and `audit` that a study's cohort and settings call for."""

import os
from collections import Counter
from collections.abc import Iterator
from math import ceil
from pathlib import Path

from alzflow.comparison.roster import BASELINES, TASKS, Method, baselines
from alzflow.errors import InputError
from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task, choose_tasks
from alzflow.papers.registry import PAPERS
from alzflow.papers.selection import Admission, select
from alzflow.workflow import paths
from alzflow.workflow.plan import Plan

COMPARE, AUDIT = paths.RESULTS / "compare", paths.RESULTS / "audit"
PEOPLE = COMPARE / "people" / "{task}.json"
ROSTER = COMPARE / "people" / "{task}_roster.json"
FIT = COMPARE / "fits" / "{task}_{method}.json"
PART = AUDIT / "fits" / "{method}_{share}.json"
_TABLES = {
    "compare": (
        *("metrics", "predictions", "exclusions", "tasks"),
        *("differences", "calibration", "subgroups"),
    ),
    "audit": ("metrics", "permutations", "tests", "flags", "same_scans"),
}

PERMUTATIONS_PER_JOB = 5
_SECONDS_PER_JOB = 3
# Round figures for one outer fold, at the default settings, on one core.
_SECONDS_PER_PERSON = {"huang2017": 0.5, "xiao2017": 0.02}
_USUAL_SECONDS_PER_PERSON = 0.004
_SECONDS_PER_SEARCH = 0.07


def tasks(plan: Plan) -> list[Task]:
    """The comparison's, which the audit's flags are for too."""
    asked = plan.settings["compare"]["tasks"] or plan.settings["tasks"]
    chosen = choose_tasks(asked, TASKS, plan.baseline_counts, plan.derived_classes)
    known = {*plan.baseline_counts, *plan.derived_classes}
    return [task for task in chosen if asked or known.issuperset(task.classes)]


def supported(plan: Plan) -> bool:
    """A fault in the user's own tasks is an error, and no reason to leave the comparison out."""
    try:
        tasks(plan)
    except InputError:
        if plan.settings["compare"]["tasks"] or plan.settings["tasks"]:
            raise
        return False
    return bool(plan.available_blocks)


def contenders(plan: Plan, name: str) -> dict[str, Method]:
    """The papers and the user's methods in `compare`, at baseline, or in `audit`, as they are."""
    chosen = {}
    for method in plan.settings[name]["methods"] or [*plan.papers, *plan.settings["methods"]]:
        if method in plan.unsupported:
            reason = plan.unsupported[method]
            raise InputError(f"config.yaml: `{name}: methods` lists {method}. {reason}")
        chosen[method] = _paper(plan, method, name) if method in PAPERS else _own(plan, method)
    return chosen


def jobs(plan: Plan, task: Task) -> dict[str, list[Method]]:
    """The methods of each of a task's fits."""
    alone = {name: [method] for name, method in contenders(plan, "compare").items()}
    return alone | {BASELINES: baselines(task, plan.blocks, plan.available_blocks)}


def audited_task(plan: Plan, method: Method) -> Task:
    """The user's choice, or else the method's first task with enough people."""
    if asked := plan.settings["audit"]["task"]:
        return choose_tasks([asked], (), plan.baseline_counts, plan.derived_classes)[0]
    own = plan.tasks(method.name) if method.kind == "paper" else tasks(plan)
    folds = method.own_folds(plan.settings["evaluation"])
    enough = (task for task in own if not task.shortfall(_counts(plan, method, task), folds))
    return next(enough, own[0])


def permutations(plan: Plan) -> dict[str, list[int]]:
    """Those of each of a method's jobs, by the job's name. 0 is the true labels."""
    count = plan.settings["audit"]["permutations"]
    parts: dict[str, list[int]] = {}
    for number in range(count + 1):
        parts.setdefault(str(max(1, ceil(number / PERMUTATIONS_PER_JOB))), []).append(number)
    return parts


def stored_as(block: str, name: str) -> str:
    """The comparison has a matrix of its own, which holds no later visit."""
    return "intensity_baseline" if (block, name) == ("intensity", "compare") else block


def blocks(plan: Plan, name: str) -> list[str]:
    """All that `compare` or `audit` reads, by the names of their files."""
    methods = list(contenders(plan, name).values())
    if name == "compare":
        methods += [method for task in tasks(plan) for method in jobs(plan, task)[BASELINES]]
    wanted = dict.fromkeys([*plan.blocks, *(block for m in methods for block in m.blocks)])
    return [stored_as(block, name) for block in wanted if block != "visits"]


def fits(plan: Plan, task: Task) -> list[Path]:
    return [paths.fill(FIT, task=task.slug, method=job) for job in jobs(plan, task)]


def parts(plan: Plan) -> list[list[Path]]:
    return [
        [paths.fill(PART, method=method, share=share) for share in permutations(plan)]
        for method in contenders(plan, "audit")
    ]


def summaries(name: str) -> list[Path]:
    folder = paths.RESULTS / name
    return [*(folder / f"{table}.tsv" for table in _TABLES[name]), folder / "summary.json"]


def results(name: str) -> list[Path]:
    drawn = (paths.fill(each, paper=name) for each in (paths.DRAWN, paths.TABLES, paths.FIGURES))
    return [*summaries(name), *drawn]


def files(plan: Plan, name: str) -> list[Path]:
    if name == "audit":
        return [*(path for own in parts(plan) for path in own), *results(name)]
    chosen = [paths.fill(each, task=t.slug) for t in tasks(plan) for each in (PEOPLE, ROSTER)]
    return [*chosen, *(path for task in tasks(plan) for path in fits(plan, task)), *results(name)]


def announce(plan: Plan, name: str, study: Path) -> list[str]:
    """Try the user's methods before any long work, and say how long the audit will take."""
    methods = contenders(plan, name).values()
    for method in methods:
        if method.kind == "own":
            from alzflow.comparison.own import build

            build(method.name, method.settings, plan.settings["seed"], study)
    if name != "audit":
        return []
    count, cores = plan.settings["audit"]["permutations"], os.cpu_count() or 1
    side_by_side = max(1, min(cores, len(methods) * len(permutations(plan))))
    minutes = sum(_seconds(plan, method) for method in methods) / side_by_side / 60
    time = f"{ceil(minutes)} min" if minutes < 120 else f"{minutes / 60:.0f} h"
    names = ", ".join(method.name for method in methods) or "no method"
    return [
        f"The audit permutes the labels {count} times for {names}. "
        f"Expect roughly {time} on {cores} cores, once the features are made."
    ]


def require_sites(plan: Plan) -> None:
    sites = Sites.of(plan.settings["evaluation"])
    if not (sites.hold_out or sites.combat):
        return
    if len({visit.site for visit in plan.index.visits if visit.month == 0} - {None}) < 2:
        raise InputError(
            f"config.yaml: `evaluation: {'hold_out_sites' if sites.hold_out else 'combat'}` needs "
            "two sites or more, and the cohort has fewer. Point `cohort: columns: site` at the "
            "column that holds them, or delete the setting."
        )


def describe(plan: Plan, study: Path) -> Iterator[str]:
    """The lines of `alzflow check`."""
    require_sites(plan)
    if not supported(plan):
        return
    announce(plan, "compare", study)
    yield "\ncompare"
    yield f"  Methods: {', '.join([*contenders(plan, 'compare'), 'the baselines'])}"
    yield f"  Tasks: {', '.join(task.name for task in tasks(plan))}"
    yield "\naudit (only when asked for)"
    yield from (f"  {line}" for line in announce(plan, "audit", study))


def _paper(plan: Plan, paper: str, name: str) -> Method:
    entry = PAPERS[paper]
    settings = {**plan.settings[paper], **(entry.at_baseline if name == "compare" else {})}
    return Method(paper, "paper", plan.paper_blocks(paper), entry.complete_cases, settings)


def _own(plan: Plan, name: str) -> Method:
    settings = plan.settings["methods"][name]
    if absent := sorted(set(settings["blocks"]) - {"visits", *plan.available_blocks}):
        raise InputError(
            f"config.yaml: `methods: {name}: blocks` names {absent[0]}, which the cohort lacks. "
            f"It has {', '.join(['visits', *plan.available_blocks])}."
        )
    months = {"conversion_months": plan.settings["compare"]["conversion_months"]}
    return Method(name, "own", settings["blocks"], settings=settings | months)


def _counts(plan: Plan, method: Method, task: Task) -> Counter[str]:
    if method.kind == "paper":
        return Counter(plan.selection(method.name, task, "nested").labels.values())
    measured = {block: plan.having(block) for block in method.blocks if block != "visits"}
    confounds, rules = plan.settings["evaluation"]["confounds"], Admission(settings=method.settings)
    return Counter(select(task, plan.index.visits, measured, confounds, rules).labels.values())


def _seconds(plan: Plan, method: Method) -> float:
    """Roughly what a method's audit costs, on one core."""
    per_person = _SECONDS_PER_PERSON.get(method.name, _USUAL_SECONDS_PER_PERSON)
    if "intensity" in method.blocks:
        per_person /= plan.settings["longitudinal"]["voxel_mm"] ** 3
    per_fold = per_person * _counts(plan, method, audited_task(plan, method)).total()
    per_fold += method.settings.get("searches", 0) * _SECONDS_PER_SEARCH
    # A published protocol costs about as much as the nested one.
    runs = (plan.settings["audit"]["permutations"] + 1) * (2 if method.kind == "paper" else 1)
    folds = runs * method.own_folds(plan.settings["evaluation"])
    return folds * per_fold + len(permutations(plan)) * _SECONDS_PER_JOB
