"""Scores a method on its true labels and on permuted ones, all in the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from alzflow.comparison.roster import Method
from alzflow.comparison.running import held_out
from alzflow.comparison.stored import store
from alzflow.evaluation.scoring import score
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.papers.fitting import request_under
from alzflow.papers.plan import Request, Unsupported
from alzflow.papers.registry import PAPERS
from alzflow.papers.selection import Admission


def permute(
    method: Mapping[str, Any],
    classes: Sequence[str],
    permutations: Sequence[int],
    evaluation: Mapping[str, Any],
    seed: int,
    visits: Path,
    blocks: Mapping[str, Path],
    output: Path,
) -> None:
    """Permutation 0 is the true labels. A user's method has the nested protocol alone."""
    audited = Method(**method)
    if audited.kind == "paper":
        rules = {p: PAPERS[audited.name].admission(audited.settings, p) for p in PROTOCOLS}
    else:
        rules = {"nested": Admission(settings=audited.settings)}
    loop = audited.own_folds(evaluation), 1
    results: dict[str, dict[str, Any]] = {}
    for protocol, admission in rules.items():
        request = request_under(admission, classes, evaluation, loop, seed, visits, blocks)
        sample = request.sample
        try:
            request.require_enough_people()
            scores = [row for number in permutations for row in _scores(audited, request, number)]
        except Unsupported as reason:
            results[protocol] = {"skipped": str(reason)}
        else:
            labels = dict(zip(sample.participants.tolist(), sample.labels.tolist(), strict=True))
            results[protocol] = {"labels": labels, "scores": scores}
    store(output, method=audited.name, classes=list(classes), protocols=results)


def _scores(method: Method, request: Request, permutation: int) -> list[dict[str, Any]]:
    if permutation:
        request = replace(request, sample=request.sample.shuffled(request.seed + permutation))
    predictions = held_out(method, request)
    table = score(predictions, request.sample.task.classes)
    table = table.assign(features=predictions["features"].iloc[0], permutation=permutation)
    return table.astype(object).where(table.notna(), None).to_dict("records")
