"""The comparison's tables, figures and findings, from its result files alone."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from alzflow.comparison.stored import recall
from alzflow.comparison.wording import ALPHA, listing, p_value
from alzflow.evaluation.subgroups import MIN_PER_CLASS
from alzflow.papers.cells import with_interval
from alzflow.papers.exhibits import Axes, Chart, Estimate, Marks, Outputs, Table
from alzflow.tsv import read_tsv

_TITLE = "All methods on the same people and folds"
_TEXT = ("task", "features", "model", "other", "level")
_KINDS = {"paper": "", "own": " (yours)", "baseline": " (baseline)"}
# As many as a page can show. The TSV files have every method.
_CALIBRATION_CURVES, _SUBGROUP_COLUMNS = 3, 7

Cells = list[str | None]


@dataclass(frozen=True)
class _Task:
    """One task's overview, and its rows of each result table."""

    about: Mapping[str, Any]
    metrics: pd.DataFrame
    differences: pd.DataFrame
    calibration: pd.DataFrame
    subgroups: pd.DataFrame

    @property
    def name(self) -> str:
        return self.about["task"]

    @property
    def ranking(self) -> list[str]:
        return self.about["ranking"]

    @property
    def methods(self) -> dict[str, Any]:
        return {method["name"]: method for method in self.about["methods"]}

    @property
    def behind_leader(self) -> pd.DataFrame:
        return self.differences.query("metric == 'auc' and model == @self.ranking[0]")

    def estimate(self, model: str, metric: str) -> Estimate:
        row = self.metrics.set_index(["model", "metric"]).loc[model, metric]
        return 100 * row["value"], 100 * row["ci_low"], 100 * row["ci_high"]


def describe(folder: Path) -> tuple[Outputs, dict[str, Any]]:
    """The outputs, and what outputs.json says about them."""
    names = ("metrics", "differences", "calibration", "subgroups")
    tables = [read_tsv(folder / f"{name}.tsv", _TEXT) for name in names]
    overviews = recall(folder / "summary.json")["tasks"]
    skipped = [{"task": o["task"], "reason": o["skipped"]} for o in overviews if o["skipped"]]
    tasks = [
        _Task(overview, *(table[table["task"] == overview["task"]] for table in tables))
        for overview in overviews
        if not overview["skipped"]
    ]
    blocks = {block for task in tasks for m in task.ranking for block in task.methods[m]["blocks"]}
    about = {"title": _TITLE, "blocks": sorted(blocks), "skipped": skipped}
    if not tasks:
        return Outputs(), about
    exhibits: list[Table | Chart] = [
        _leaderboard(tasks),
        _people(tasks),
        _scores(tasks),
        _differences(tasks),
    ]
    exhibits += [_calibration(tasks), *(_subgroups(t, n) for n, t in enumerate(tasks, start=1))]
    filled = [each for each in exhibits if (each.rows if isinstance(each, Table) else each.panels)]
    notes = [note for task in tasks for note in _findings(task)]
    notes += dict.fromkeys(
        f"{t.name}: {' '.join(t.about['notes'])}" for t in tasks if t.about["notes"]
    )
    return Outputs(list(filled), notes), about


def _findings(task: _Task) -> Iterator[str]:
    leader, about = task.ranking[0], task.about
    sentence = (
        f"{task.name}: on {sum(each['n'] for each in about['classes'])} people, the highest AUC is "
        f"that of “{leader}”, {with_interval(task.estimate(leader, 'auc'))}."
    )
    behind = task.behind_leader
    if beaten := behind.loc[behind["p_holm"] < ALPHA, "other"].tolist():
        sentence += f" It is significantly ahead of {listing(f'“{name}”' for name in beaten)}."
    elif len(behind):
        sentence += " It is significantly ahead of no other method, so the order may be chance."
    yield sentence
    if task.subgroups.empty:
        yield (
            f"{task.name}: there are no results by subgroup, which need {MIN_PER_CLASS} people of "
            "each class inside the subgroup and outside it."
        )
    if about["left_out"]:
        losses = "; ".join(f"{n} ({reason})" for reason, n in about["left_out"].items())
        yield f"{task.name}, people left out: {losses}."
    if absent := [f"“{m['name']}” ({m['left_out']})" for m in about["methods"] if m["left_out"]]:
        yield f"{task.name}, methods left out: {'; '.join(absent)}."


def _leaderboard(tasks: list[_Task]) -> Chart:
    panels = []
    for task in tasks:
        found = [task.estimate(model, "auc") for model in task.ranking]
        names = [model + _KINDS[task.methods[model]["kind"]] for model in task.ranking]
        marks = [Marks("dots", "", names, [e[0] for e in found], "nested", [e[1:] for e in found])]
        lowest = min(45, *(low - 2 for _, low, _ in found))
        panels.append(Axes(task.name, "", "AUC (%)", marks, 50, None, (lowest, 102), False, True))
    return Chart(
        "1",
        "The leaderboard: nested AUC with 95% intervals, from baseline data, on the same people "
        "and folds. The dotted line is chance. The top score is optimistic, as the best of several "
        "always is.",
        panels,
        columns=1,
        row_inches=0.9 + 0.17 * max(len(task.ranking) for task in tasks),
    )


def _people(tasks: list[_Task]) -> Table:
    rows: list[Cells] = [
        [task.name, each["name"], str(each["eligible"]), str(each["n"]), each["age"]]
        for task in tasks
        for each in task.about["classes"]
    ]
    caption = "The common sample. Its age is in years, as mean ± standard deviation."
    return Table("1", caption, ["Task", "Class", "In the cohort", "Compared", "Age"], rows, stubs=2)


def _scores(tasks: list[_Task]) -> Table:
    rows: list[Cells] = [
        [
            task.name,
            model,
            *(with_interval(task.estimate(model, m)) for m in ("auc", "balanced_accuracy")),
            f"{task.methods[model]['brier']:.3f}",
        ]
        for task in tasks
        for model in task.ranking
    ]
    loops = dict.fromkeys(task.about["design"] for task in tasks)
    return Table(
        "2",
        f"Nested scores in percent, with 95% intervals, over {' or '.join(loops)}. The Brier "
        "score is the mean squared error of the first class's calibrated probability. The "
        "logistic baseline has the cognitive tests only for conversion, as they define diagnoses.",
        ["Task", "Method", "AUC", "Balanced accuracy", "Brier score"],
        rows,
        stubs=2,
    )


def _differences(tasks: list[_Task]) -> Table:
    rows: list[Cells] = [
        [
            task.name,
            row.model,
            row.other,
            with_interval((100 * row.difference, 100 * row.ci_low, 100 * row.ci_high)),
            p_value(row.p),
            p_value(row.p_holm),
        ]
        for task in tasks
        for row in task.behind_leader.itertuples()
    ]
    return Table(
        "3",
        "The leader's AUC less each other method's, in percentage points, paired by fold. "
        "Intervals (95%) and p-values are the corrected resampled t-test's. Holm's adjustment is "
        "over all pairs of a task's methods, since the data picked the leader.",
        ["Task", "Leader", "Against", "Difference", "p", "Adjusted p"],
        rows,
        stubs=3,
    )


def _calibration(tasks: list[_Task]) -> Chart:
    panels = []
    for task in tasks:
        marks: list[Marks] = []
        own = [model for model in task.ranking if task.methods[model]["kind"] == "own"]
        shown = dict.fromkeys([*task.ranking[:_CALIBRATION_CURVES], *own[:1]])
        for colour, model in enumerate(shown):
            bins = task.calibration[task.calibration["model"] == model]
            if len(bins):
                x, y = (100 * bins[name].to_numpy() for name in ("probability", "observed"))
                spans = list(zip(100 * bins["ci_low"], 100 * bins["ci_high"], strict=True))
                marks += [
                    Marks("dashed", "", x, y, colour),
                    Marks("dots", model, x, y, colour, spans),
                ]
        if marks:
            first, whole = task.about["classes"][0]["name"], (-2, 102)
            titles = task.name, f"Probability of {first} (%)", f"Share with {first} (%)"
            panels.append(Axes(*titles, marks, "diagonal", whole, whole))
    return Chart(
        "2",
        "Calibration of the leading methods, with 95% intervals. Nothing that gave a person their "
        "probability learned from that person. On the dotted line, probabilities come true.",
        panels,
        row_inches=3.2,
    )


def _subgroups(task: _Task, number: int) -> Table:
    scores = task.subgroups.query("metric == 'auc'")
    by_interest = sorted(task.ranking, key=lambda model: task.methods[model]["kind"] == "baseline")
    models = [model for model in task.ranking if model in by_interest[:_SUBGROUP_COLUMNS]]
    rows: list[Cells] = []
    for (factor, level, n), group in scores.groupby(["factor", "level", "n"], sort=False):
        values = group.set_index("model")["value"][models]
        rows.append(
            [factor, level, str(n), *(None if pd.isna(v) else f"{100 * v:.0f}" for v in values)]
        )
    return Table(
        f"4.{number}",
        f"{task.name}: AUC in percent by subgroup, over pairs of people in the same fold. "
        f"Groups with fewer than {MIN_PER_CLASS} of a class join those of unknown group as the "
        "rest. Small groups are noisy: subgroups.tsv has every method, with intervals.",
        ["By", "Group", "People", *models],
        rows,
        stubs=2,
    )
