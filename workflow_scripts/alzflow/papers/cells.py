"""Numbers as the text of a table's cells."""

import numpy as np
import pandas as pd

from alzflow.papers.stored import Fit


def estimate(
    metrics: pd.DataFrame, fit: Fit, features: str, model: str, metric: str
) -> tuple[float, float, float] | None:
    """A value and its interval from metrics.tsv, in percent."""
    wanted = {
        "protocol": fit.protocol,
        "task": fit.task.name,
        "features": features,
        "model": model,
        "metric": metric,
    }
    rows = metrics[(metrics[list(wanted)] == list(wanted.values())).all(axis=1)].dropna()
    if rows.empty:
        return None
    value, low, high = 100 * rows[["value", "ci_low", "ci_high"]].iloc[0]
    return value, low, high


def with_interval(found: tuple[float, float, float] | None) -> str | None:
    return None if found is None else "{:.1f} ({:.1f} to {:.1f})".format(*found)


def mean_and_sd(values: pd.Series) -> str | None:
    """None for fewer than two values, since one would be a participant's own."""
    spread = values.astype(float).std()
    return None if np.isnan(spread) else f"{values.mean():.1f} ± {spread:.1f}"
