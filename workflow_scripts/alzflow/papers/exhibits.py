"""What a paper's `outputs.describe` is given, and the plain tables and figures that it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import nibabel as nib
import pandas as pd

from alzflow.papers.stored import Fit

# Whose number a mark shows, which decides its colour in every figure.
Source = Literal["printed", "published", "nested"]
SOURCE_TITLES = {
    "printed": "Printed",
    "published": "Published protocol",
    "nested": "Nested",
}


@dataclass(frozen=True)
class Results:
    """`people` holds baseline visits by participant, with the cognitive scores if there are any."""

    fits: list[Fit]
    metrics: pd.DataFrame
    printed: Mapping[str, Any]
    people: pd.DataFrame
    resources: Path


@dataclass(frozen=True)
class Table:
    """Cells are text, or None where there is no value. The first `stubs` columns name a row."""

    number: str
    caption: str
    columns: list[str]
    rows: list[list[str | None]]
    stubs: int = 1


@dataclass(frozen=True)
class Curve:
    label: str
    source: Source
    x: list[float]
    y: list[float]
    dashed: bool = False


@dataclass(frozen=True)
class Point:
    label: str
    source: Source
    x: float
    y: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Panel:
    title: str
    y_label: str
    curves: list[Curve]
    points: list[Point]


@dataclass(frozen=True)
class CurveFigure:
    """Percentages against a count, on a logarithmic axis."""

    number: str
    caption: str
    x_label: str
    chance: float
    panels: list[Panel]


@dataclass(frozen=True)
class BrainMap:
    """Zeros are not drawn. The colours run up to `limit`, from its negative if `signed`."""

    title: str
    unit: str
    image: nib.Nifti1Image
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


@dataclass
class Outputs:
    """`printed` has the paper's own headline figures: `task`, `metric` and a fractional `value`."""

    exhibits: list[Table | CurveFigure | BrainFigure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    printed: list[dict[str, Any]] = field(default_factory=list)
