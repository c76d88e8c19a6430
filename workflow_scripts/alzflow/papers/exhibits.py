"""What a paper's `outputs.describe` is given, and the plain tables and figures that it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from alzflow.papers.stored import Fit

if TYPE_CHECKING:
    from nibabel import Nifti1Image

# Whose number a mark shows, which decides its colour in every figure.
Source = Literal["printed", "published", "nested"]
SOURCE_TITLES = {
    "printed": "Printed",
    "published": "Published protocol",
    "nested": "Nested",
}
METRIC_TITLES = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "kappa": "Kappa",
}

# A value and the two ends of its interval, in percent.
Estimate = tuple[float, float, float]


@dataclass(frozen=True)
class Results:
    """`people` holds baseline visits by participant, with the cognitive and clinical blocks."""

    fits: list[Fit]
    metrics: pd.DataFrame
    printed: Mapping[str, Any]
    people: pd.DataFrame
    resources: Path

    def estimate(self, fit: Fit, features: str, model: str, metric: str) -> Estimate | None:
        return self._estimates.get((fit.protocol, fit.task.name, features, model, metric))

    @cached_property
    def _estimates(self) -> dict[tuple[str, ...], Estimate]:
        names = ["protocol", "task", "features", "model", "metric"]
        numbers = self.metrics.set_index(names)[["value", "ci_low", "ci_high"]].dropna()
        return {key: (100 * v, 100 * low, 100 * high) for key, v, low, high in numbers.itertuples()}


@dataclass(frozen=True)
class Table:
    """Cells are text, or None where there is no value. The first `stubs` columns name a row."""

    number: str
    caption: str
    columns: list[str]
    rows: list[list[str | None]]
    stubs: int = 1


@dataclass(frozen=True, eq=False)
class Marks:
    """Names in `x` are categories, at which bars and dots stand side by side.

    `colour` is a source's, or a place in the palette. Intervals of a line make a band. Marks
    with no label stay out of the legend.
    """

    kind: Literal["line", "dashed", "dots", "bars"]
    label: str
    x: Sequence[float] | Sequence[str]
    y: Sequence[float | None]
    colour: Source | int = 0
    intervals: Sequence[tuple[float, float] | None] = ()


@dataclass(frozen=True)
class Axes:
    """`reference` is a dotted line, such as chance. `horizontal` lays x down the left side."""

    title: str
    x_label: str
    y_label: str
    marks: list[Marks]
    reference: float | Literal["diagonal"] | None = None
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    log_x: bool = False
    horizontal: bool = False


@dataclass(frozen=True)
class Chart:
    """Panels fill rows of `columns`. Those with the same labels share one legend."""

    number: str
    caption: str
    panels: list[Axes]
    columns: int = 2
    row_inches: float = 2.8
    share_y: bool = False


@dataclass(frozen=True)
class BrainMap:
    """Zeros are not drawn. The colours run up to `limit`, from its negative if `signed`."""

    title: str
    unit: str
    image: "Nifti1Image"
    limit: float
    signed: bool


@dataclass(frozen=True)
class BrainFigure:
    """A row of slices per map, cut through `peaks`, in millimetres, the most important first."""

    number: str
    caption: str
    background: Path
    peaks: list[list[float]]
    maps: list[BrainMap]


@dataclass(frozen=True)
class RegionFigure:
    """`maps` has, under each title, a percentage for regions of the Desikan atlas, by name."""

    number: str
    caption: str
    unit: str
    maps: dict[str, dict[str, float]]


Picture = Chart | BrainFigure | RegionFigure
Exhibit = Table | Picture


@dataclass
class Outputs:
    """`printed` has the paper's own headline figures: `task`, `metric` and a fractional `value`.

    `caveats` says, of `printed` or `published`, how it answers another question than nested does.
    """

    exhibits: list[Exhibit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    printed: list[dict[str, Any]] = field(default_factory=list)
    caveats: dict[str, str] = field(default_factory=dict)
