"""The comparison's fits as plain tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alzflow.comparison.stored import recall, store
from alzflow.evaluation import paired, subgroups
from alzflow.evaluation.calibration import probabilities, reliability
from alzflow.evaluation.scoring import metrics_by_fold
from alzflow.papers.baseline import read_baseline
from alzflow.papers.cells import mean_and_sd
from alzflow.papers.stored import Fit
from alzflow.papers.summary import stack, write_summaries
from alzflow.tsv import write_tsv

COLUMNS = {
    "differences": ["task", *paired.COLUMNS],
    "calibration": ["task", "model", "probability", "observed", "ci_low", "ci_high", "n"],
    "subgroups": ["task", "model", *subgroups.COLUMNS],
}


def summarise(
    tasks: Sequence[Mapping[str, Any]], visits: Path, folder: Path, simulated: bool = False
) -> None:
    """Each of `tasks` has the paths `people`, `roster` and `fits`."""
    baseline = read_baseline(visits)
    tables: dict[str, list[pd.DataFrame]] = {name: [] for name in COLUMNS}
    fits, overviews = [], []
    for files in tasks:
        common, roster = recall(files["people"]), recall(files["roster"])
        results = {name: r for path in files["fits"] for name, r in recall(path)["methods"].items()}
        ranked = _ranked(results, common["classes"])
        fit = _as_fit(files["people"], common, roster, results, ranked)
        briers = {}
        for name, rows in ranked.items():
            positive = (rows["truth"] == fit.classes[0]).to_numpy()
            rows["probability"] = chances = probabilities(rows, fit.classes)
            briers[name] = float(np.mean((chances - positive) ** 2))
            which = {"task": fit.task.name, "model": name}
            bins = reliability(chances, positive, len(fit.labels))
            tables["calibration"].append(bins.assign(**which))
            by_group = subgroups.subgroup_scores(rows, baseline, fit.classes)
            tables["subgroups"].append(by_group.assign(**which))
        if ranked:
            fit.predictions = pd.concat(ranked.values()).to_dict("list")
            differences = paired.paired_differences(ranked, fit.classes)
            tables["differences"].append(differences.assign(task=fit.task.name))
        fits.append(fit)
        overviews.append(_overview(fit, roster, results, briers, baseline))

    write_summaries(fits, folder, simulated)
    for name, parts in tables.items():
        table = stack([part for part in parts if len(part)], COLUMNS[name])
        write_tsv(table.assign(data="simulated") if simulated else table, folder / f"{name}.tsv")
    store(folder / "summary.json", tasks=overviews)


def _ranked(results: Mapping[str, Any], classes: Sequence[str]) -> dict[str, pd.DataFrame]:
    """The predictions of the methods that ran, by falling AUC."""
    ran = {
        name: pd.DataFrame(r["predictions"]) for name, r in results.items() if "predictions" in r
    }
    aucs = {name: metrics_by_fold(rows, classes)["auc"].mean() for name, rows in ran.items()}
    return {name: ran[name] for name in sorted(ran, key=lambda name: -round(aucs[name], 10))}


def _as_fit(
    path: Path,
    common: Mapping[str, Any],
    roster: Mapping[str, Any],
    results: Mapping[str, Any],
    ranked: Mapping[str, pd.DataFrame],
) -> Fit:
    """All the methods as the models of one fit, whose headline is the leader."""
    labels = list(common["labels"].values())
    counts = {name: labels.count(name) for name in common["classes"]}
    people = list(common["labels"])
    fit = Fit(path, common["classes"], "nested", [], [], people, counts, roster["left_out"], None)
    fit.labels = labels
    if ranked:
        fit.headline = dict(next(iter(ranked.values())).iloc[0][["features", "model"]])
    else:
        reasons = (m["left_out"] or results[m["name"]]["skipped"] for m in roster["methods"])
        fit.skipped = (
            common["skipped"] or f"no method could run: {'; '.join(dict.fromkeys(reasons))}"
        )
    return fit


def _overview(
    fit: Fit,
    roster: Mapping[str, Any],
    results: Mapping[str, Any],
    briers: Mapping[str, float],
    baseline: pd.DataFrame,
) -> dict[str, Any]:
    """What the tables and figures need beyond the TSV files. It names no participant."""
    ages = baseline.loc[fit.participants, "age"]
    methods = [
        method | {"left_out": None, "brier": briers[name]}
        if (name := method["name"]) in briers
        else method | {"left_out": method["left_out"] or results[name]["skipped"]}
        for method in roster["methods"]
    ]
    return {
        "task": fit.task.name,
        "skipped": fit.skipped,
        "classes": [
            {
                "name": name,
                "eligible": roster["eligible"][name],
                "n": n,
                "age": mean_and_sd(ages[[label == name for label in fit.labels]].dropna()),
            }
            for name, n in fit.counts.items()
        ],
        "left_out": Counter(fit.left_out.values()),
        "design": fit.design,
        "methods": methods,
        "ranking": list(briers),
        "notes": roster["notes"],
    }
