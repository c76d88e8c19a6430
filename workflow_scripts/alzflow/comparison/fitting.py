"""Fits methods to the common sample of one task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from alzflow.comparison.inputs import covered
from alzflow.comparison.roster import FOLDS, REPEATS, Method
from alzflow.comparison.running import held_out
from alzflow.comparison.stored import recall, store
from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task
from alzflow.papers.harmonising import site_notes
from alzflow.papers.plan import Request, Unsupported
from alzflow.papers.sample import Sample, load_sample
from alzflow.papers.selection import Admission


def fit_methods(
    methods: Sequence[Mapping[str, Any]],
    evaluation: Mapping[str, Any],
    seed: int,
    people: Path,
    visits: Path,
    blocks: Mapping[str, Path],
    output: Path,
) -> None:
    """Store each method's predictions and notes, or why it was skipped."""
    common = recall(people)
    sample = baseline_sample(Task(tuple(common["classes"])), common["labels"], visits, blocks)
    loop = evaluation.get("folds") or FOLDS, evaluation.get("repeats") or REPEATS
    results: dict[str, dict[str, Any]] = {}
    for method in (Method(**method) for method in methods):
        request = Request(
            sample, "nested", method.settings, *loop, seed, True, Sites.of(evaluation)
        )
        try:
            if common["skipped"]:
                raise Unsupported(common["skipped"])
            if covered(method, sample).sum() < len(common["labels"]):
                raise Unsupported("some of the common sample lack its inputs")
            predictions = held_out(method, request).to_dict("list")
            results[method.name] = {"predictions": predictions, "notes": list(site_notes(request))}
        except Unsupported as reason:
            results[method.name] = {"skipped": str(reason)}
    store(output, methods=results)


def baseline_sample(
    task: Task, labels: Mapping[str, str], visits: Path, blocks: Mapping[str, Path]
) -> Sample:
    """These people, with no trace of a later visit but for their labels."""
    given = Admission(lambda one, *_: labels.get(one.baseline.participant), complete_cases=False)
    sample = load_sample(task, visits, blocks, (), given)
    return replace(sample, histories={name: own[:1] for name, own in sample.histories.items()})
