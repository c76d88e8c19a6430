"""Fits methods to the common sample of one task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from alzflow.comparison.inputs import covered
from alzflow.comparison.people import baseline_request
from alzflow.comparison.roster import Method
from alzflow.comparison.running import held_out
from alzflow.comparison.stored import recall, store
from alzflow.evaluation.tasks import Task
from alzflow.papers.plan import Unsupported


def fit_methods(
    methods: Sequence[Mapping[str, Any]],
    evaluation: Mapping[str, Any],
    seed: int,
    people: Path,
    visits: Path,
    blocks: Mapping[str, Path],
    output: Path,
) -> None:
    """Store each method's predictions, or why it was skipped."""
    common = recall(people)
    task, labels = Task(tuple(common["classes"])), common["labels"]
    request = baseline_request(task, labels, evaluation, seed, visits, blocks)
    results: dict[str, dict[str, Any]] = {}
    for method in (Method(**method) for method in methods):
        try:
            if common["skipped"]:
                raise Unsupported(common["skipped"])
            if covered(method, request.sample).sum() < len(labels):
                raise Unsupported("some of the common sample lack its inputs")
            predictions = held_out(method, replace(request, settings=method.settings))
            results[method.name] = {"predictions": predictions.to_dict("list")}
        except Unsupported as reason:
            results[method.name] = {"skipped": str(reason)}
    store(output, methods=results)
