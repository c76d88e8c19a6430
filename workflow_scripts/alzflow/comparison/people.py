"""The common sample of one task: its people, and the methods that can take them all."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from alzflow.comparison.inputs import covered, unknown_demographics
from alzflow.comparison.roster import AGE_AND_SEX, FOLDS, Method, outer_loop
from alzflow.comparison.stored import store
from alzflow.evaluation.confounds import confounded
from alzflow.evaluation.sites import Sites
from alzflow.evaluation.tasks import Task
from alzflow.papers.harmonising import site_notes
from alzflow.papers.plan import Request, Unsupported
from alzflow.papers.sample import Sample, load_sample
from alzflow.papers.selection import Admission
from alzflow.papers.site_rules import admitting


def choose_people(
    classes: Sequence[str],
    methods: Sequence[Mapping[str, Any]],
    listed: bool,
    conversion_months: int,
    evaluation: Mapping[str, Any],
    seed: int,
    visits: Path,
    blocks: Mapping[str, Path],
    people: Path,
    roster: Path,
) -> None:
    """Fits read `people` alone, so a new method that changes nobody refits no other.

    Papers and own methods that the user has `listed` may halve the sample.
    """
    task = Task(tuple(classes))
    rules = Admission(settings={"conversion_months": conversion_months}, complete_cases=False)
    sample = load_sample(task, visits, blocks, (), admitting(rules, Sites.of(evaluation)))
    pool = _Pool(sample, evaluation.get("confounds", ()), evaluation.get("folds") or FOLDS)
    entrants = [Method(**method) for method in methods]
    reach = {method.name: covered(method, sample) for method in entrants}
    common, refused = _common(pool, entrants, reach, listed)

    left_out = dict(sample.left_out)
    for name in (method.name for method in entrants if method.name not in refused):
        for participant in sample.participants[~reach[name]]:
            left_out.setdefault(participant, f"without the baseline values that {name} needs")
    left_out |= pool.confounded(common)
    labels, skipped = pool.labels(common), pool.shortfall(common)
    notes: list[str] = []
    if AGE_AND_SEX in reach.keys() - refused.keys():
        notes += unknown_demographics(sample, labels)
    if not skipped and Sites.of(evaluation) != Sites():
        used = {
            block for method in entrants if method.name not in refused for block in method.blocks
        }
        read = {name: path for name, path in blocks.items() if name in used}
        try:
            notes += site_notes(baseline_request(task, labels, evaluation, seed, visits, read))
        except Unsupported as reason:
            skipped = str(reason)
    store(people, classes=list(classes), labels=labels, skipped=skipped)
    entries = [
        {
            "name": method.name,
            "kind": method.kind,
            "blocks": method.blocks,
            "reach": int(reach[method.name].sum()),
            "left_out": refused.get(method.name),
        }
        for method in entrants
    ]
    store(roster, eligible=sample.counts, left_out=left_out, methods=entries, notes=notes)


def baseline_request(
    task: Task,
    labels: Mapping[str, str],
    evaluation: Mapping[str, Any],
    seed: int,
    visits: Path,
    blocks: Mapping[str, Path],
) -> Request:
    """For these people, with no trace of a later visit but for their labels."""
    given = Admission(lambda one, *_: labels.get(one.baseline.participant), complete_cases=False)
    sample = load_sample(task, visits, blocks, (), given)
    sample = replace(sample, histories={name: own[:1] for name, own in sample.histories.items()})
    loop = outer_loop(evaluation, min(sample.counts.values()))
    return Request(sample, "nested", {}, *loop, seed, quick=True, sites=Sites.of(evaluation))


@dataclass(frozen=True)
class _Pool:
    """Everyone with a class. Its methods take a mask of some, before the confounds are removed."""

    sample: Sample
    confounds: Sequence[str]
    folds: int

    def confounded(self, mask: np.ndarray) -> dict[str, str]:
        baselines = {
            name: {**vars(self.sample.histories[name][0]), "diagnosis": label}
            for name, label in self._among(mask).items()
        }
        return confounded(baselines, self.sample.task.classes, self.confounds)

    def labels(self, mask: np.ndarray) -> dict[str, str]:
        lost = self.confounded(mask)
        return {name: label for name, label in self._among(mask).items() if name not in lost}

    def shortfall(self, mask: np.ndarray) -> str | None:
        return self.sample.task.shortfall(Counter(self.labels(mask).values()), self.folds)

    def _among(self, mask: np.ndarray) -> dict[str, str]:
        names, labels = self.sample.participants[mask], self.sample.labels[mask]
        return dict(zip(names.tolist(), labels.tolist(), strict=True))


def _common(
    pool: _Pool, methods: list[Method], reach: Mapping[str, np.ndarray], listed: bool
) -> tuple[np.ndarray, dict[str, str]]:
    """The people of the methods that join, and why each other method does not."""
    refused = {}
    for method in methods:
        if not reach[method.name].any():
            refused[method.name] = "the cohort lacks its inputs"
        elif shortfall := pool.shortfall(reach[method.name]):
            refused[method.name] = f"alone, it has {shortfall}"
    able = sorted((m for m in methods if m.name not in refused), key=lambda m: -reach[m.name].sum())
    contenders = [method for method in able if method.kind != "baseline"]
    common = np.ones(len(pool.sample.labels), bool)
    # A need that most methods share, such as a scan, is taken as given.
    if contenders:
        common = reach[contenders[(len(contenders) - 1) // 2].name]
    for method in [*contenders, *(method for method in able if method.kind == "baseline")]:
        joined = common & reach[method.name]
        before, after = len(pool.labels(common)), len(pool.labels(joined))
        if 2 * after <= before and not (listed and method in contenders):
            refused[method.name] = f"its needs would cut the sample from {before} to {after}"
        elif shortfall := pool.shortfall(joined):
            refused[method.name] = f"its needs would leave {shortfall}"
        else:
            common = joined
    return common, refused
