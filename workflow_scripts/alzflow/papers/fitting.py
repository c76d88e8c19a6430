"""Runs any paper's plan for one task and protocol through the evaluation engine."""

import pickle
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from alzflow.errors import InputError
from alzflow.evaluation.engine import Model, Outcome, predictions_of, run_fold
from alzflow.evaluation.folds import Fold
from alzflow.evaluation.scoring import score
from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task
from alzflow.files import atomic
from alzflow.papers.harmonising import harmonised, site_notes
from alzflow.papers.plan import Findings, Plan, Request, Unsupported
from alzflow.papers.registry import PAPERS, folds_and_repeats
from alzflow.papers.sample import Sample, load_sample
from alzflow.papers.selection import Admission
from alzflow.papers.site_rules import admitting
from alzflow.papers.stored import Fit

# By a fold's place among all those of a plan.
Outcomes = dict[int, list[Outcome]]


def fit(
    paper: str,
    classes: Sequence[str],
    protocol: str,
    settings: Mapping[str, Any],
    evaluation: Mapping[str, Any],
    seed: int,
    visits: Path,
    blocks: Mapping[str, Path],
    output: Path,
    shares: Sequence[Path] = (),
) -> None:
    """Store the held-out predictions and all else that the tables and figures need.

    The folds are run here, unless `fit_share` has left them in `shares`.
    """
    request = make_request(paper, classes, protocol, settings, evaluation, seed, visits, blocks)
    sample = request.sample
    result = Fit(
        output,
        list(classes),
        protocol,
        sample.blocks,
        [block for block in PAPERS[paper].wanted_blocks(settings, blocks) if block not in blocks],
        sample.participants.tolist(),
        sample.counts,
        sample.left_out,
        skipped=None,
        labels=sample.labels.tolist(),
    )
    try:
        request.require_enough_people()
        plan = make_plan(paper, request)
    except Unsupported as reason:
        result.skipped = str(reason)
    else:
        _fill_in(result, plan, _gathered(shares, request) if shares else run_folds(plan, sample))
        if protocol == "nested":
            result.notes += site_notes(request)
    result.save()


def fit_share(paper: str, share: str, output: Path, **of_fit: Any) -> None:
    """Run a share of a fit's folds, such as `2-of-10`. If a task is skipped, `fit` says why."""
    request = make_request(paper, **of_fit)
    try:
        request.require_enough_people()
        plan = make_plan(paper, request)
    except Unsupported:
        plan = Plan([])
    number, count = map(int, share.split("-of-"))
    outcomes = run_folds(plan, request.sample, slice(number - 1, None, count))
    with atomic(output) as partial:
        partial.write_bytes(pickle.dumps({"basis": _basis(request), "outcomes": outcomes}))


def make_request(
    paper: str,
    classes: Sequence[str],
    protocol: str,
    settings: Mapping[str, Any],
    evaluation: Mapping[str, Any],
    seed: int,
    visits: Path,
    blocks: Mapping[str, Path],
) -> Request:
    """The paper's own people and folds for one task."""
    admission, loop = (
        PAPERS[paper].admission(settings, protocol),
        folds_and_repeats(paper, evaluation),
    )
    return request_under(admission, classes, evaluation, loop, seed, visits, blocks)


def request_under(
    admission: Admission,
    classes: Sequence[str],
    evaluation: Mapping[str, Any],
    loop: tuple[int, int],
    seed: int,
    visits: Path,
    blocks: Mapping[str, Path],
) -> Request:
    """For those whom a method's rules, the sites and the confounds admit. `loop` is the number of
    folds and of repeats."""
    sites, confounds = Sites.of(evaluation), evaluation.get("confounds", ())
    sample = load_sample(
        Task(tuple(classes)), visits, blocks, confounds, admitting(admission, sites)
    )
    return Request(sample, admission.protocol, admission.settings, *loop, seed, sites=sites)


def run_folds(plan: Plan, sample: Sample, share: slice = slice(None)) -> Outcomes:
    people = sample.participants, sample.labels, sample.task.classes
    folds = [(trial.models, fold) for trial in plan.experiments for fold in trial.folds]
    own = list(enumerate(folds))[share]
    return {at: run_fold(models, fold, *people) for at, (models, fold) in own}


def conclude(plan: Plan, outcomes: Outcomes) -> tuple[pd.DataFrame, Findings]:
    """The predictions and findings of all the plan's folds, wherever they ran."""
    folds = sum(len(trial.folds) for trial in plan.experiments)
    in_order = [outcome for at in range(folds) for outcome in outcomes[at]]
    watched = defaultdict(list)
    for outcome in in_order:
        watched[outcome.features, outcome.model].append(outcome.watched)
    return predictions_of(in_order), plan.findings(dict(watched))


def _basis(request: Request) -> dict[str, Any]:
    """What a fit's shares must have in common."""
    sample = request.sample
    people = sample.participants.tolist(), sample.labels.tolist(), sample.blocks
    return vars(request) | {"sample": people}


def _gathered(shares: Sequence[Path], request: Request) -> Outcomes:
    """Under `--rerun-triggers mtime`, Snakemake keeps a share whose settings have changed."""
    found, basis = {path: pickle.loads(path.read_bytes()) for path in shares}, _basis(request)
    if stale := [str(path) for path, share in found.items() if share.get("basis") != basis]:
        raise InputError(
            "An unfinished run left folds that were fitted with other settings or people. "
            f"Delete {', '.join(stale)}, and run again."
        )
    return {at: own for share in found.values() for at, own in share["outcomes"].items()}


def _fill_in(result: Fit, plan: Plan, outcomes: Outcomes) -> None:
    predictions, findings = conclude(plan, outcomes)
    headline, _ = headline_of(plan)
    result.predictions = predictions.to_dict("list")
    result.headline = {"features": headline.features, "model": headline.name}
    result.details = findings.details
    result.notes = findings.notes
    for name, image in findings.images.items():
        with atomic(result.image(name)) as partial:
            image.to_filename(partial)


def score_headline(
    paper: str,
    sample: Sample,
    protocol: str,
    settings: Mapping[str, Any],
    folds: int = 5,
    seed: int = 0,
) -> dict[str, float]:
    """The metrics of the paper's own model in one repeat, as a permutation test needs them."""
    plan = make_plan(paper, Request(sample, protocol, settings, folds, 1, seed, quick=True))
    predictions = predictions_of(chain(*run_folds(plan, sample).values()))
    metrics = score(predictions, sample.task.classes)
    return dict(zip(metrics["metric"], metrics["value"], strict=True))


def make_plan(paper: str, request: Request) -> Plan:
    """The paper's own plan, with ComBat ahead of every nested model if that is asked for."""
    plan = import_module(f"alzflow.papers.{paper}.analysis").plan(request)
    if request.protocol != "nested":
        return plan
    experiments = [
        replace(trial, models=[harmonised(model, request) for model in trial.models])
        for trial in plan.experiments
    ]
    return replace(plan, experiments=experiments)


def headline_of(plan: Plan) -> tuple[Model, list[Fold]]:
    (found,) = ((m, trial.folds) for trial in plan.experiments for m in trial.models if m.headline)
    return found
