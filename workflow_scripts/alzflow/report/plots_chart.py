"""Panels of lines, dots and bars."""

from math import ceil

import numpy as np
from matplotlib import axes as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from alzflow.papers.cells import letter
from alzflow.papers.exhibits import Axes, Chart, Marks

# Okabe and Ito's colours, which stay apart for colour-blind readers.
SOURCE_COLOURS = {"printed": "#000000", "published": "#D55E00", "nested": "#0072B2"}
OTHER_COLOURS = ("#009E73", "#E69F00", "#56B4E9", "#CC79A7", "#333333", "#999999", "#F0E442")
# Of a category's room. Dots keep closer, so that it is plain which belong together.
GROUP_WIDTH = {"bars": 0.8, "dots": 0.62}
CROWDED = 40
# How many letters of upright names fit along the whole width.
LETTERS_ACROSS = 90
_GUIDE: dict = {"color": "0.5", "linewidth": 0.8, "linestyle": ":", "zorder": 1}


def draw_chart(chart: Chart, width: float) -> Figure:
    columns = min(chart.columns, len(chart.panels))
    rows = ceil(len(chart.panels) / columns)
    figure = Figure(figsize=(width, rows * chart.row_inches + 0.4))
    grid = figure.subplots(rows, columns, squeeze=False, sharey=chart.share_y).ravel()
    for at, (axes, panel) in enumerate(zip(grid, chart.panels, strict=False)):
        _panel(axes, panel, LETTERS_ACROSS // columns)
        opening = f"({letter(at)}) " * (len(chart.panels) > 1)
        axes.set_title(f"{opening}{panel.title}")
    for unused in grid[len(chart.panels) :]:
        unused.remove()
    _legends(figure, list(grid[: len(chart.panels)]))
    return figure


def _panel(axes: mpl.Axes, panel: Axes, letters_across: int) -> None:
    names = list(dict.fromkeys(x for marks in panel.marks for x in marks.x if isinstance(x, str)))
    side_by_side = [marks for marks in panel.marks if marks.kind in GROUP_WIDTH]
    step = GROUP_WIDTH[side_by_side[0].kind] / len(side_by_side) if side_by_side else 0
    for marks in panel.marks:
        x = np.array([names.index(at) if isinstance(at, str) else at for at in marks.x], float)
        if names and marks in side_by_side:
            x += (side_by_side.index(marks) - (len(side_by_side) - 1) / 2) * step
        _marks(axes, marks, x, step, panel.horizontal)

    along, up = "yx" if panel.horizontal else "xy"
    axes.set(**{f"{along}label": panel.x_label, f"{up}label": panel.y_label})
    if panel.log_x:
        axes.set(**{f"{along}scale": "log"})
        axis = getattr(axes, f"{along}axis")
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axis.set_minor_formatter(NullFormatter())
    if panel.reference == "diagonal":
        axes.axline((0, 0), slope=1, **_GUIDE)
    elif panel.reference is not None:
        (axes.axvline if panel.horizontal else axes.axhline)(panel.reference, **_GUIDE)
    for name, limits in ((along, panel.x_limits), (up, panel.y_limits)):
        if limits:
            axes.set(**{f"{name}lim": limits})
    if names and panel.horizontal:
        axes.set_yticks(range(len(names)), names, fontsize=7)
        axes.set_ylim(len(names) - 0.5, -0.5)
    elif names:
        slanted: dict = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        crowded = len(names) * max(map(len, names)) > letters_across
        axes.set_xticks(range(len(names)), names, fontsize=7, **(slanted if crowded else {}))
    axes.tick_params(labelleft=True)
    axes.grid(axis="x" if panel.horizontal else "y", color="0.92", linewidth=0.6)
    axes.set_axisbelow(True)


def _marks(axes: mpl.Axes, marks: Marks, x: np.ndarray, step: float, horizontal: bool) -> None:
    colour = marks.colour
    look: dict = {"label": marks.label or None}
    look["color"] = (
        SOURCE_COLOURS[colour]
        if isinstance(colour, str)
        else OTHER_COLOURS[colour % len(OTHER_COLOURS)]
    )
    y = np.array(marks.y, float)
    if marks.kind == "bars":
        (axes.barh if horizontal else axes.bar)(x, y, step, linewidth=0, **look)
    else:
        styles: dict[str, dict] = {
            "line": {},
            "dashed": {"linestyle": "--", "alpha": 0.65},
            "dots": {
                "linestyle": "none",
                "marker": "D" if colour == "printed" else "o",
                "markeredgecolor": "white",
                "markeredgewidth": 0.5,
                "markersize": 6 if len(y) <= CROWDED else 4,
                "zorder": 3,
            },
        }
        axes.plot(*((y, x) if horizontal else (x, y)), **look, **styles[marks.kind])
    if marks.intervals:
        low, high = np.array([pair or (None, None) for pair in marks.intervals], float).T
        if marks.kind in ("line", "dashed"):
            band = axes.fill_betweenx if horizontal else axes.fill_between
            band(x, low, high, color=look["color"], alpha=0.15, linewidth=0)
        else:
            ink = "0.25" if marks.kind == "bars" else look["color"]
            (axes.hlines if horizontal else axes.vlines)(x, low, high, color=ink, linewidth=1)


def _legends(figure: Figure, grid: list[mpl.Axes]) -> None:
    """One for the figure where a panel has all the labels, and else one under each panel."""
    entries = [axes.get_legend_handles_labels() for axes in grid]
    handles, labels = max(entries, key=lambda entry: len(entry[1]))
    if not labels:
        return
    if all(set(own) <= set(labels) for _, own in entries):
        columns = min(len(labels), max(1, 110 // (8 + max(map(len, labels)))))
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)
        return
    for axes, (_, own) in zip(grid, entries, strict=True):
        if own:
            columns = 2 if axes.get_subplotspec().get_gridspec().ncols < 3 else 1  # type: ignore[union-attr]
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=columns)
