"""What the report opens with: every paper's three figures, as one table and one plot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alzflow.files import read_json
from alzflow.papers.cells import letter, with_interval
from alzflow.papers.exhibits import (
    METRIC_TITLES,
    SOURCE_TITLES,
    Axes,
    Chart,
    Estimate,
    Marks,
    Outputs,
    Table,
)
from alzflow.tsv import read_tsv

# A row shows the first of these that the paper printed for its task, and else the AUC.
SHOWN_METRICS = ("auc", "balanced_accuracy", "accuracy")
ROW_INCHES = 0.27


@dataclass(frozen=True)
class Headline:
    """One paper and task. `caveats` are sentences on how its columns' questions differ."""

    paper: str
    task: str
    metric: str
    people: int
    printed: float | None
    published: Estimate | None
    nested: Estimate | None
    nested_auc: Estimate | None
    caveats: list[str]


def describe_overview(folders: Sequence[Path]) -> Outputs:
    rows = [row for folder in folders for row in _headlines(folder)]
    if not rows:
        return Outputs()
    caveats = dict.fromkeys((row.paper, text) for row in rows for text in row.caveats)
    letters = {key: letter(at) for at, key in enumerate(caveats)}
    notes = [f"({mark}) {paper}: {text}" for (paper, text), mark in letters.items()]
    return Outputs([_table(rows, letters), _plot(rows)], notes)


def _headlines(folder: Path) -> Iterator[Headline]:
    about = read_json(folder / "outputs.json")
    metrics = read_tsv(folder / "metrics.tsv", text=["task"])
    metrics = metrics[metrics["headline"].eq(True)].dropna(subset="value")
    printed = {(entry["task"], entry["metric"]): 100 * entry["value"] for entry in about["printed"]}
    for task, rows in metrics.groupby("task", sort=False):
        metric = next((name for name in SHOWN_METRICS if (task, name) in printed), "auc")
        found: dict[tuple[str, str], Any] = {
            (row.protocol, row.metric): (100 * row.value, 100 * row.ci_low, 100 * row.ci_high)
            for row in rows.itertuples()
        }
        people = dict(zip(rows["protocol"], rows["n"], strict=True))
        shown = {*people, *(["printed"] if (task, metric) in printed else [])}
        yield Headline(
            folder.name,
            task,
            metric,
            people["nested" if "nested" in people else "published"],
            printed.get((task, metric)),
            found.get(("published", metric)),
            found.get(("nested", metric)),
            found.get(("nested", "auc")),
            [text for source, text in about.get("caveats", {}).items() if source in shown],
        )


def _table(rows: Sequence[Headline], letters: Mapping[tuple[str, str], str]) -> Table:
    cells: list[list[str | None]] = [
        [
            row.paper,
            row.task,
            METRIC_TITLES[row.metric],
            None if row.printed is None else f"{row.printed:.1f}",
            *map(with_interval, (row.published, row.nested, row.nested_auc)),
            str(row.people),
            ", ".join(dict.fromkeys(letters[row.paper, text] for text in row.caveats)) or None,
        ]
        for row in rows
    ]
    columns = ["Paper", "Task", "Metric", *SOURCE_TITLES.values(), "Nested AUC", "People", "Notes"]
    caption = (
        "Each paper's own model, in percent, with 95% intervals. A row's metric is one that the "
        "paper printed for that task, or else the AUC. The papers admit different people, so "
        "their rows do not rank them."
    )
    return Table("1", caption, columns, cells, stubs=3)


def _plot(rows: Sequence[Headline]) -> Chart:
    names = [f"{row.paper}: {row.task} ({METRIC_TITLES[row.metric]})" for row in rows]
    marks = []
    if any(row.printed is not None for row in rows):
        printed = [row.printed for row in rows]
        marks.append(Marks("dots", SOURCE_TITLES["printed"], names, printed, "printed"))
    for source in ("published", "nested"):
        found: list[Estimate | None] = [getattr(row, source) for row in rows]
        values = [None if each is None else each[0] for each in found]
        intervals = [None if each is None else each[1:] for each in found]
        marks.append(Marks("dots", SOURCE_TITLES[source], names, values, source, intervals))
    panel = Axes("", "", "Score (%)", marks, 50, y_limits=(-2, 102), horizontal=True)
    caption = (
        "The scores of Table 1, with 95% intervals. The dotted line is chance for an AUC, or for "
        "two classes of one size."
    )
    return Chart("1", caption, [panel], row_inches=0.7 + ROW_INCHES * len(rows))
