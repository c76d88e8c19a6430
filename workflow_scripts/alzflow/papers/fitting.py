"""Runs any paper's plan for one task and protocol through the evaluation engine."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from alzflow.evaluation.engine import Model, cross_validate
from alzflow.evaluation.folds import Fold
from alzflow.evaluation.scoring import score
from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task
from alzflow.files import atomic
from alzflow.papers.harmonising import harmonised, site_notes
from alzflow.papers.plan import Plan, Request, Unsupported
from alzflow.papers.registry import PAPERS, folds_and_repeats
from alzflow.papers.sample import Sample, load_sample
from alzflow.papers.site_rules import admitting
from alzflow.papers.stored import Fit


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
) -> None:
    """Store the held-out predictions and all else that the tables and figures need."""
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
        skipped=sample.task.shortfall(sample.counts, request.folds),
        labels=sample.labels.tolist(),
    )
    if not result.skipped:
        try:
            plan = make_plan(paper, request)
        except Unsupported as reason:
            result.skipped = str(reason)
        else:
            _carry_out(plan, sample, result)
            if protocol == "nested":
                result.notes += site_notes(request)
    result.save()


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
    sites = Sites.of(evaluation)
    admission = admitting(PAPERS[paper].admission(settings, protocol), sites)
    confounds = evaluation.get("confounds", ())
    sample = load_sample(Task(tuple(classes)), visits, blocks, confounds, admission)
    folds, repeats = folds_and_repeats(paper, evaluation)
    return Request(sample, protocol, settings, folds, repeats, seed, sites=sites)


def _carry_out(plan: Plan, sample: Sample, result: Fit) -> None:
    result.predictions = _predict(plan, sample).to_dict("list")
    headline, _ = headline_of(plan)
    result.headline = {"features": headline.features, "model": headline.name}
    findings = plan.findings()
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
    metrics = score(_predict(plan, sample), sample.task.classes)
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


def _predict(plan: Plan, sample: Sample) -> pd.DataFrame:
    people = sample.participants, sample.labels, sample.task.classes
    return pd.concat(
        [cross_validate(trial.models, trial.folds, *people) for trial in plan.experiments]
    )
