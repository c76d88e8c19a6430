"""The audit's permutations and flags as plain tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from alzflow.comparison.flags import Check, group_differences, telling_features
from alzflow.comparison.same_scans import same_scans, searchable
from alzflow.comparison.stored import recall, store
from alzflow.comparison.wording import EVERYONE
from alzflow.evaluation.intervals import QUANTILE
from alzflow.evaluation.tasks import Task
from alzflow.papers.baseline import read_baseline, read_visits
from alzflow.papers.selection import Admission, select
from alzflow.papers.summary import METRIC_COLUMNS, MODEL_COLUMNS, stack
from alzflow.tsv import read_tsv, write_tsv

PERMUTED = " (permuted labels)"
TEST_COLUMNS = ["observed", "permuted", "ci_low", "ci_high", "chance", "p", "permutations", "n"]
_KEYS = [*MODEL_COLUMNS, "metric"]


def summarise(
    runs: Sequence[Sequence[Path]],
    tasks: Sequence[Sequence[str]],
    conversion_months: int,
    confounds: Sequence[str],
    seed: int,
    visits: Path,
    blocks: Mapping[str, Path],
    folder: Path,
    simulated: bool = False,
) -> None:
    """`runs` has each method's files. Flags are for `tasks`, and for each method's own people."""
    rules, history = (
        Admission(settings={"conversion_months": conversion_months}),
        read_visits(visits),
    )
    samples = {
        (task.name, EVERYONE): select(task, history, {}, confounds, rules).labels
        for task in (Task(tuple(classes)) for classes in tasks)
    }
    scores, skipped, other_people = [], [], []
    for parts in ([recall(path) for path in paths] for paths in runs):
        model, task = parts[0]["method"], Task(tuple(parts[0]["classes"])).name
        people, classes = [], len(parts[0]["classes"])
        for protocol in parts[0]["protocols"]:
            results = [part["protocols"][protocol] for part in parts]
            if reason := next((r["skipped"] for r in results if "skipped" in r), None):
                skipped.append({"task": f"{model}, {task}, {protocol}", "reason": reason})
                continue
            rows = pd.DataFrame(row for result in results for row in result["scores"])
            scores.append(rows.assign(protocol=protocol, task=task, model=model, classes=classes))
            people.append(results[0]["labels"])
        if people and people[0] != people[-1]:
            other_people.append(model)
        if people and not any(key[0] == task and one == people[0] for key, one in samples.items()):
            samples[task, model] = people[0]

    scored = stack(scores, [*METRIC_COLUMNS[:-1], "permutation", "classes"]).astype(
        {"value": float}
    )
    tests = pd.DataFrame(_tests(scored), columns=[*_KEYS, *TEST_COLUMNS])
    tables = {
        name: read_tsv(path).set_index(["participant", "month"]) for name, path in blocks.items()
    }
    searched = {name: table for name, table in tables.items() if searchable(name, table)}
    checks = _checks(samples, read_baseline(visits), tables, seed)
    written = {
        "metrics": _metrics(scored, tests),
        "permutations": scored[[*_KEYS, "permutation", "value"]],
        "tests": tests,
        "flags": pd.DataFrame(checks, columns=["task", "people", *Check._fields]),
        "same_scans": same_scans(searched),
    }
    for name, table in written.items():
        write_tsv(table.assign(data="simulated") if simulated else table, folder / f"{name}.tsv")
    about = {"blocks": sorted(blocks), "searched": list(searched), "other_people": other_people}
    store(folder / "summary.json", **about, skipped=skipped)


def _tests(scores: pd.DataFrame) -> Iterator[tuple]:
    for key, rows in scores.dropna(subset="value").groupby(_KEYS, sort=False):
        real = rows["permutation"] == 0
        null = rows.loc[~real, "value"].to_numpy()
        if not (real.any() and len(null)):
            continue
        observed, count = rows.loc[real, "value"].item(), len(null)
        # The true labels are one of the permutations, so p is never 0. Ties count against them.
        p = (1 + np.sum(null >= observed - 1e-12)) / (1 + count)
        margin = stdtrit(count - 1, QUANTILE) * pd.Series(null).sem()
        ends = np.clip([null.mean() - margin, null.mean() + margin], -(key[-1] == "kappa"), 1)
        n, classes = rows.iloc[0][["n", "classes"]]
        chance = {"auc": 0.5, "balanced_accuracy": 1 / classes, "kappa": 0.0}.get(key[-1])
        yield *key, observed, null.mean(), *ends, chance, p, count, n


def _metrics(scores: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    observed = scores[scores["permutation"] == 0].assign(headline=True)
    models = [model + PERMUTED for model in tests["model"]]
    permuted = tests.assign(value=tests["permuted"], model=models, headline=False)
    return pd.concat([observed[METRIC_COLUMNS], permuted[METRIC_COLUMNS]])


def _checks(
    samples: Mapping[tuple[str, str], Mapping[str, str]],
    people: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    seed: int,
) -> Iterator[tuple[Any, ...]]:
    at_baseline = {
        name: table[table.index.get_level_values("month") == 0].droplevel("month")
        for name, table in tables.items()
    }
    examined = set()
    for (task, whose), by_participant in samples.items():
        labels = pd.Series(by_participant, dtype=str)
        if labels.nunique() < 2:
            continue
        if task not in examined:
            yield from ((task, whose, *check) for check in telling_features(at_baseline, labels))
        examined.add(task)
        yield from ((task, whose, *check) for check in group_differences(people, labels, seed))
