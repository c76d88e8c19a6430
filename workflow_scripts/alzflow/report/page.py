"""report.html: one offline page, drawn only from result files that name no participant."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from alzflow.files import read_json
from alzflow.report.templating import flow_table, write_page
from alzflow.tsv import read_tsv, read_tsv_text

_HEADLINE_METRICS = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "auc": "AUC"}


def write_report(results: Path, papers: Sequence[str], simulated: bool = False) -> None:
    write_page(
        results / "report.html",
        "report.html",
        simulated=simulated,
        flow=flow_table(read_tsv(results / "cohort" / "flow.tsv")),
        papers=[_paper(results / name, simulated) for name in papers],
    )


def _paper(folder: Path, simulated: bool) -> dict[str, Any]:
    paper = read_json(folder / "outputs.json")
    return paper | {
        "name": folder.name,
        "headline": _headline(folder, paper.get("printed", [])),
        "outputs": [output | _content(folder, output, simulated) for output in paper["outputs"]],
    }


def _headline(folder: Path, printed: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each task, the main metrics as printed and under each protocol."""
    metrics = read_tsv(folder / "metrics.tsv", text=["task", "features"])
    headline = metrics[metrics["headline"].eq(True) & metrics["value"].notna()]
    in_paper = {(figure["task"], figure["metric"]): figure["value"] for figure in printed}
    tasks = []
    for task, rows in headline.groupby("task", sort=False):
        known = rows.astype(object).where(rows.notna(), None).to_dict("records")
        scores = {(row["protocol"], row["metric"]): row for row in known}
        lines = [
            {
                "metric": title,
                "printed": in_paper.get((task, metric)),
                "published": scores.get(("published", metric)),
                "nested": scores.get(("nested", metric)),
            }
            for metric, title in _HEADLINE_METRICS.items()
        ]
        # The task's heading describes the nested result.
        result = next((row for row in known if row["protocol"] == "nested"), known[0])
        tasks.append(result | {"lines": lines})
    return tasks


def _content(folder: Path, output: dict[str, str], simulated: bool) -> dict[str, Any]:
    if output["kind"] == "figure":
        picture = (folder / "figures" / f"{output['name']}.png").read_bytes()
        return {"png": base64.b64encode(picture).decode()}
    lines = read_tsv_text(folder / "tables" / f"{output['name']}.tsv")
    # The caption says what a simulated table's last column does.
    header, *rows = (line[:-1] if simulated else line for line in lines)
    return {"header": header, "rows": rows}
