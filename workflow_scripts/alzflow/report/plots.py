"""Figures in one style, at a journal's full page width, as PNG and PDF."""

from pathlib import Path
from string import ascii_lowercase

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from alzflow.files import atomic
from alzflow.papers.exhibits import BrainFigure, CurveFigure, Panel
from alzflow.report.plots_brain import draw_slices

WIDTH_INCHES = 7.1
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = {"printed": "#000000", "published": "#D55E00", "nested": "#0072B2"}
STYLE = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "lines.linewidth": 1.3,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "text.parse_math": False,  # a user's dollar sign stays one
}


def write_figure(
    description: CurveFigure | BrainFigure, folder: Path, name: str, simulated: bool = False
) -> None:
    with style.context(["default", STYLE]):
        if isinstance(description, CurveFigure):
            figure = _curves(description)
        else:
            figure = draw_slices(description, WIDTH_INCHES)
        if simulated:
            figure.suptitle("SIMULATED DATA", x=0.995, ha="right", size=8, color="#B3261E")
        with atomic(folder / f"{name}.png") as partial:
            figure.savefig(partial)
        with atomic(folder / f"{name}.pdf") as partial:
            figure.savefig(partial, metadata={"CreationDate": None})


def _curves(description: CurveFigure) -> Figure:
    figure = Figure(figsize=(WIDTH_INCHES, 3.2), layout="constrained")
    row = figure.subplots(1, len(description.panels), sharey=True, squeeze=False)[0]
    for letter, axes, panel in zip(ascii_lowercase, row, description.panels, strict=False):
        axes.axhline(description.chance, color="0.5", linewidth=0.8, linestyle=":")
        _panel(axes, panel)
        axes.set(title=f"({letter}) {panel.title}", xlabel=description.x_label)
    row[0].set_ylim(max(0, min(axes.dataLim.ymin for axes in row) - 5), 102)
    return figure


def _panel(axes: Axes, panel: Panel) -> None:
    for curve in panel.curves:
        look: dict = {"linestyle": "--", "alpha": 0.65} if curve.dashed else {}
        axes.plot(curve.x, curve.y, color=COLOURS[curve.source], label=curve.label, **look)
    for point in panel.points:
        colour = COLOURS[point.source]
        if point.interval:
            axes.plot([point.x] * 2, point.interval, color=colour, marker="_", linewidth=1)
        axes.plot(
            point.x,
            point.y,
            "D" if point.source == "printed" else "o",
            color=colour,
            markeredgecolor="white",
            markersize=6.5,
            label=point.label,
        )
    axes.set(xscale="log", ylabel=panel.y_label)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.tick_params(labelleft=True)
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
