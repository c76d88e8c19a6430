"""A paper's stored fits as the plain tables that every paper has."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from alzflow.evaluation.scoring import score
from alzflow.papers.stored import Fit, by_sample
from alzflow.tsv import write_tsv

MODEL_COLUMNS = ["protocol", "task", "features", "model"]
METRIC_COLUMNS = [*MODEL_COLUMNS, "metric", "value", "ci_low", "ci_high", "n", "headline"]
PREDICTION_COLUMNS = [
    *MODEL_COLUMNS,
    *("repeat", "fold", "participant", "truth", "predicted", "score"),
]


def summarise(fits: Sequence[Path], folder: Path, simulated: bool = False) -> None:
    write_summaries([Fit.load(path) for path in fits], folder, simulated)


def write_summaries(results: Sequence[Fit], folder: Path, simulated: bool) -> None:
    """Write metrics.tsv, predictions.tsv, tasks.tsv and exclusions.tsv."""
    metrics, predictions = [], []
    for fit in results:
        if fit.skipped:
            continue
        names = {"protocol": fit.protocol, "task": fit.task.name}
        table = pd.DataFrame(fit.predictions).assign(**names)
        predictions.append(table)
        for (features, model), rows in table.groupby(["features", "model"], sort=False):
            which = {"features": features, "model": model}
            scores = score(rows, fit.classes)
            metrics.append(scores.assign(**names, **which, headline=which == fit.headline))

    samples = by_sample(results)
    sizes = [
        (fit.task.name, diagnosis, n, fit.skipped, protocol)
        for protocol, fit in samples
        for diagnosis, n in fit.counts.items()
    ]
    left_out = [
        (fit.task.name, *entry, protocol)
        for protocol, fit in samples
        for entry in fit.left_out.items()
    ]
    tables = {
        "tasks": pd.DataFrame(sizes, columns=["task", "diagnosis", "n", "skipped", "protocol"]),
        "exclusions": pd.DataFrame(left_out, columns=["task", "participant", "reason", "protocol"]),
        "predictions": stack(predictions, PREDICTION_COLUMNS),
        "metrics": stack(metrics, METRIC_COLUMNS),
    }
    for name, content in tables.items():
        write_tsv(
            content.assign(data="simulated") if simulated else content, folder / f"{name}.tsv"
        )


def stack(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    """One table that starts with `columns`, even if it has no rows."""
    stacked = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return stacked.reindex(columns=[*columns, *(name for name in stacked if name not in columns)])
