"""What could let a method score well without finding the disease."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from alzflow.evaluation.metrics import auc

NEARLY_THE_LABEL = 0.95
# With four factors to a task, about one task in 25 is flagged by chance.
FLAG_P = 0.01
_RANDOM_TABLES = 9999


class Check(NamedTuple):
    """`size` is an AUC, Cohen's d for age, or Cramér's V."""

    check: str
    item: str
    size: float
    p: float
    flagged: bool


def telling_features(tables: Mapping[str, pd.DataFrame], labels: pd.Series) -> Iterator[Check]:
    """Each feature whose value, or whose absence, all but tells one class from the rest.

    Among many features and few people some do so by chance, so the p-value is Bonferroni's.
    """
    tried = sum(table.shape[1] for table in tables.values())
    classes = sorted(set(labels))
    for block, table in tables.items():
        measured = table.reindex(labels.index).dropna(how="all")
        truth = labels[measured.index].to_numpy(str)
        for feature, column in measured.items():
            values = column.to_numpy(float)
            views = {"": values, " (whether it is missing)": np.isnan(values).astype(float)}
            for suffix, view in views.items():
                known = ~np.isnan(view)
                found = [_separation(view[known], truth[known] == name) for name in classes]
                size, p = max(found)
                if size >= NEARLY_THE_LABEL and p * tried < FLAG_P:
                    yield Check("feature", f"{block}: {feature}{suffix}", size, p * tried, True)


def group_differences(people: pd.DataFrame, labels: pd.Series, seed: int) -> Iterator[Check]:
    """Age, sex, site and field strength, where they are known for every class and vary."""
    for factor in ("age", "sex", "site", "field_strength"):
        values = people.reindex(labels.index, columns=[factor])[factor].dropna()
        groups = [own for _, own in values.groupby(labels)]
        if values.nunique() < 2 or sum(len(own) > 1 for own in groups) < labels.nunique():
            continue
        size, p = _ages(groups) if factor == "age" else _shares(values, labels[values.index], seed)
        yield Check("groups", factor.replace("_", " "), size, p, p < FLAG_P)


def _separation(values: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """The AUC in its better direction and, if that is high enough to matter, its p-value."""
    if positive.all() or not positive.any():
        return 0.5, 1.0
    area = auc(positive, values)
    if (size := max(area, 1 - area)) < NEARLY_THE_LABEL:
        return size, 1.0
    return size, float(stats.mannwhitneyu(values[positive], values[~positive]).pvalue)


def _ages(groups: list[pd.Series]) -> tuple[float, float]:
    means, spread = [own.mean() for own in groups], np.mean([own.var() for own in groups]) ** 0.5
    return float(np.ptp(means) / spread) if spread else np.nan, float(stats.kruskal(*groups).pvalue)


def _shares(levels: pd.Series, labels: pd.Series, seed: int) -> tuple[float, float]:
    """Most sites hold too few people for the chi-squared distribution, so tables are drawn."""
    counts = pd.crosstab(levels, labels).to_numpy()
    drawing = stats.MonteCarloMethod(n_resamples=_RANDOM_TABLES, batch=1000, rng=seed)
    test = stats.chi2_contingency(counts, correction=False, method=drawing)
    return float(stats.contingency.association(counts)), float(test.pvalue)
