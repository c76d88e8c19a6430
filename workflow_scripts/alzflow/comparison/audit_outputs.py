"""The audit's tables, figure and plain findings, from its result files alone."""

from collections.abc import Collection, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from alzflow.comparison.stored import recall
from alzflow.comparison.wording import ALPHA, EVERYONE, listing, p_value
from alzflow.papers.cells import with_interval
from alzflow.papers.exhibits import (
    METRIC_TITLES,
    SOURCE_TITLES,
    Axes,
    Chart,
    Marks,
    Outputs,
    Source,
    Table,
)
from alzflow.tsv import read_tsv

_TITLE = "What the methods score when there is nothing to find"
METRICS = ("auc", "balanced_accuracy")
# A mean over permutations shows leakage if it is this far above chance, and its interval above too.
MARGIN = 0.04
_NAMED_FEATURES = 5
_PROTOCOLS: tuple[Source, ...] = ("published", "nested")
_ADVICE = {
    "age": "Compare each method with the baseline of age and sex.",
    "sex": "Compare each method with the baseline of age and sex.",
    "site": "Holding out whole sites shows whether a method learns the site.",
    "field strength": "A method may learn the scanner. Keep to one field strength to find out.",
}


def describe(folder: Path) -> tuple[Outputs, dict[str, Any]]:
    """The outputs, and what outputs.json says about them."""
    about = recall(folder / "summary.json")
    tests = read_tsv(folder / "tests.tsv", ["task", "model"]).query("metric in @METRICS")
    flags = read_tsv(folder / "flags.tsv", ["task", "people", "item"])
    copies = read_tsv(folder / "same_scans.tsv", ["other_participant"])
    outputs = Outputs()
    if len(tests):
        outputs.exhibits += [_figure(tests), _permutations(tests)]
        outputs.notes += [_verdict(rows, about["other_people"]) for rows in _by_model(tests)]
        count = tests["permutations"].max()
        outputs.notes.append(
            f"With {count} permutations, no p-value can be below {1 / (count + 1):.3f}."
        )
    if (optimism := _optimism(tests, about["other_people"])).rows:
        outputs.exhibits.append(optimism)
    if len(flags) and (checked := _flags(flags)).rows:
        outputs.exhibits.append(checked)
    outputs.notes += [*_features(flags), *_groups(flags), _copies(copies, about["searched"])]
    return outputs, {"title": _TITLE, "blocks": about["blocks"], "skipped": about["skipped"]}


def _by_model(tests: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (rows for _, rows in tests.groupby("model", sort=False))


def _verdict(rows: pd.DataFrame, other_people: Collection[str]) -> str:
    model, task = rows.iloc[0][["model", "task"]]
    parts = []
    for protocol, own in rows.groupby("protocol", sort=False):
        auc = own[own["metric"] == "auc"].iloc[0]
        name = "Nested" if protocol == "nested" else "The published protocol"
        parts.append(
            f"{name} gives an AUC of {auc['observed']:.1%}, and {auc['permuted']:.1%} on permuted "
            f"labels (p = {auc['p']:.3f})."
        )
        excess = (own["permuted"] - own["chance"])[own["ci_low"] > own["chance"]]
        if protocol == "published" and excess.max() > MARGIN:
            parts.append(
                f"With nothing to find, its {_title(own['metric'][excess.idxmax()])} is "
                f"{100 * excess.max():.0f} points above chance, which is leakage."
            )
        if protocol == "nested" and auc["p"] > max(ALPHA, 1 / (auc["permutations"] + 1) + 1e-9):
            parts.append("That is within what chance gives.")
    if model in other_people:
        parts.append(
            "The protocols have different people or labels, so their gap is not all leakage."
        )
    return f"{model}, {task}. {' '.join(parts)}"


def _title(metric: str) -> str:
    return "AUC" if metric == "auc" else METRIC_TITLES[metric].lower()


def _features(flags: pd.DataFrame) -> Iterator[str]:
    found = flags[flags["check"] == "feature"].sort_values("size", ascending=False, kind="stable")
    for task, rows in found.groupby("task", sort=False):
        names = [
            f"“{row.item}” (AUC {row.size:.1%})" for row in rows.head(_NAMED_FEATURES).itertuples()
        ]
        if len(rows) > _NAMED_FEATURES:
            names.append(f"{len(rows) - _NAMED_FEATURES} more")
        yield (
            f"{task}: the label is nearly equalled by {listing(names)}{', each' * (len(rows) > 1)} "
            "alone. If the diagnosis was made from a feature, a method that uses it proves nothing."
        )
    if found.empty:
        yield "No feature alone nearly equals a label."


def _groups(flags: pd.DataFrame) -> Iterator[str]:
    tested = flags[flags["check"] == "groups"]
    differing = tested[tested["flagged"].eq(True)].drop_duplicates(["task", "item"])
    for factor, rows in differing.groupby("item", sort=False):
        tasks = (
            row.task + f" (among the people of {row.people})" * (row.people != EVERYONE)
            for row in rows.itertuples()
        )
        yield f"The groups differ in {factor} in {listing(tasks)}. {_ADVICE[factor]}"
    if alike := [name for name in tested["item"].unique() if name not in set(differing["item"])]:
        yield f"No difference between the groups was found in {listing(alike)}."
    if untested := [name for name in _ADVICE if name not in set(tested["item"])]:
        yield f"Unknown or the same for everyone, and so not tested: {listing(untested)}."


def _copies(copies: pd.DataFrame, searched: list[str]) -> str:
    if not searched:
        return "The cohort has no imaging measures in which to look for a scan that appears twice."
    pairs = len(copies.drop_duplicates(["participant", "other_participant"]))
    if not pairs:
        return "No scan was found under two participants."
    return (
        f"The same scan, or the same head, appears under two participants in {pairs} "
        f"{'case' if pairs == 1 else 'cases'}. That can put one person on both sides of a split. "
        "audit/same_scans.tsv names them: keep one of each pair, and run again."
    )


def _figure(tests: pd.DataFrame) -> Chart:
    panels = []
    for metric, labels in product(METRICS, ("true", "permuted")):
        own, marks = tests[tests["metric"] == metric], []
        for protocol in _PROTOCOLS:
            if len(rows := own[own["protocol"] == protocol]):
                values = 100 * rows["observed" if labels == "true" else "permuted"].to_numpy()
                ends = 100 * rows[["ci_low", "ci_high"]].to_numpy()
                spans = [] if labels == "true" else list(map(tuple, ends))
                names = rows["model"].tolist()
                marks.append(Marks("dots", SOURCE_TITLES[protocol], names, values, protocol, spans))
        titles = f"On {labels} labels", "", f"{METRIC_TITLES[metric]} (%)"
        limits = min(45, *(100 * own[["observed", "ci_low", "permuted"]].min().dropna())) - 3, 102
        chance = 100 * own["chance"].mode()[0]
        panels.append(Axes(*titles, marks, chance, y_limits=limits, horizontal=True))
    return Chart(
        "1",
        "Each method on its true labels, and its mean on permuted ones with a 95% interval. With "
        "permuted labels there is nothing to find, so a sound protocol stays near the dotted line.",
        panels,
        row_inches=1 + 0.25 * tests["model"].nunique(),
    )


def _permutations(tests: pd.DataFrame) -> Table:
    rows: list[list[str | None]] = [
        [
            f"{row.model}, {row.task}",
            SOURCE_TITLES[row.protocol],
            METRIC_TITLES[row.metric],
            str(row.n),
            f"{100 * row.observed:.1f}",
            f"{100 * row.permuted:.1f}"
            if pd.isna(row.ci_low)
            else with_interval((100 * row.permuted, 100 * row.ci_low, 100 * row.ci_high)),
            p_value(row.p),
        ]
        for row in tests.itertuples()
    ]
    count = tests["permutations"].max()
    return Table(
        "1",
        f"The headline model in one repeat, in percent: on the true labels, and its mean over "
        f"{count} permutations with a 95% interval. The p-value has steps of 1/{count + 1}.",
        ["Method", "Protocol", "Metric", "Tested", "True labels", "Permuted", "p"],
        rows,
        stubs=3,
    )


def _optimism(tests: pd.DataFrame, other_people: Collection[str]) -> Table:
    rows: list[list[str | None]] = []
    for (model, metric), both in tests.groupby(["model", "metric"], sort=False):
        if len(both) == len(_PROTOCOLS):
            scores = both.set_index("protocol")[["observed", "permuted"]]
            gaps = (f"{100 * gap:z.1f}" for gap in scores.loc["published"] - scores.loc["nested"])
            same = "no" if model in other_people else "yes"
            rows.append([model, METRIC_TITLES[metric], *gaps, same])
    return Table(
        "2",
        "The published protocol's optimism on this cohort: its score less the nested one, in "
        "percentage points. On true labels the gap also holds the protocols' other differences.",
        ["Method", "Metric", "True labels", "Permuted labels", "Same people"],
        rows,
        stubs=2,
    )


def _flags(flags: pd.DataFrame) -> Table:
    features = flags[flags["check"] == "feature"].sort_values(
        "size", ascending=False, kind="stable"
    )
    named = features.groupby("task").head(_NAMED_FEATURES)
    groups = flags.query("check == 'groups' and (flagged or people == @EVERYONE)")
    shown = pd.concat([groups, named]).sort_index()
    rows: list[list[str | None]] = [
        [
            *(row.task, row.people, row.item),
            None if pd.isna(row.size) else f"{row.size:.2f}",
            p_value(row.p),
            "yes" if row.flagged else "no",
        ]
        for row in shown.itertuples()
    ]
    return Table(
        "3",
        "What differs between the classes. The size is Cohen's d for age, Cramér's V for sex, site "
        "and field strength, and the AUC for a feature. flags.tsv has all the checks.",
        ["Task", "People", "Checked", "Size", "p", "Flagged"],
        rows,
        stubs=3,
    )
