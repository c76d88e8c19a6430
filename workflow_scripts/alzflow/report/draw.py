"""Any paper's tables and figures, from result files alone."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from alzflow.files import write_json
from alzflow.papers.baseline import read_people
from alzflow.papers.exhibits import Outputs, Results, Table
from alzflow.papers.registry import PAPERS
from alzflow.papers.stored import Fit, by_sample
from alzflow.report.plots import write_figure
from alzflow.report.tables import write_table
from alzflow.tsv import read_tsv


def draw(
    paper: str,
    fits: Sequence[Path],
    folder: Path,
    printed: Mapping[str, Any],
    visits: Path,
    cognitive: Path | None,
    resources: Path,
    simulated: bool = False,
    clinical: Path | None = None,
) -> None:
    people = read_people(visits, cognitive, clinical)
    metrics = read_tsv(folder / "metrics.tsv", text=["task", "features", "model"])
    results = Results([Fit.load(path) for path in fits], metrics, printed, people, resources)
    outputs: Outputs = import_module(f"alzflow.papers.{paper}.outputs").describe(results)
    skipped = [
        {"task": fit.task.name + f", {protocol}" * (protocol != "both"), "reason": fit.skipped}
        for protocol, fit in by_sample(results.fits)
        if fit.skipped
    ]
    nested = [fit for fit in results.fits if fit.protocol == "nested"]
    about = {
        "paper": paper,
        "title": PAPERS[paper].title,
        "citation": PAPERS[paper].citation,
        "blocks": nested[0].blocks,
        "design": next(filter(None, (fit.design for fit in nested)), None),
        "skipped": skipped,
    }
    publish(outputs, folder, about, simulated)


def publish(outputs: Outputs, folder: Path, about: Mapping[str, Any], simulated: bool) -> None:
    """Replace `tables/` and `figures/`, and list what they hold in outputs.json, after `about`."""
    for stale in (folder / "tables", folder / "figures"):
        if stale.exists():
            shutil.rmtree(stale)
        stale.mkdir(parents=True)
    listing: list[dict[str, Any]] = []
    for exhibit in outputs.exhibits:
        kind = "table" if isinstance(exhibit, Table) else "figure"
        if simulated:
            exhibit = replace(exhibit, caption=f"Simulated data. {exhibit.caption}")
        name = kind + exhibit.number.replace(".", "_")
        label = f"{kind.title()} {exhibit.number}"
        entry = {"kind": kind, "name": name, "label": label, "caption": exhibit.caption}
        if isinstance(exhibit, Table):
            write_table(exhibit, folder / "tables", name, simulated)
            listing.append(entry | {"stubs": exhibit.stubs})
        else:
            write_figure(exhibit, folder / "figures", name, simulated)
            listing.append(entry)
    write_json(
        folder / "outputs.json",
        {
            "format": 1,
            **about,
            "notes": outputs.notes,
            "caveats": outputs.caveats,
            "printed": outputs.printed,
            "outputs": listing,
        },
    )
