"""Figures in one style, at a journal's full page width, as PNG and PDF."""

from pathlib import Path

from matplotlib import style

from alzflow.files import atomic
from alzflow.papers.exhibits import BrainFigure, Chart, Picture
from alzflow.report.plots_brain import draw_slices
from alzflow.report.plots_chart import draw_chart

WIDTH_INCHES = 7.1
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


def write_figure(description: Picture, folder: Path, name: str, simulated: bool = False) -> None:
    with style.context(["default", STYLE]):
        if isinstance(description, Chart):
            figure = draw_chart(description, WIDTH_INCHES)
        elif isinstance(description, BrainFigure):
            figure = draw_slices(description, WIDTH_INCHES)
        else:
            from alzflow.report.plots_regions import draw_regions

            figure = draw_regions(description, WIDTH_INCHES)
        if simulated:
            figure.suptitle("SIMULATED DATA", x=0.995, ha="right", size=8, color="#B3261E")
        with atomic(folder / f"{name}.png") as partial:
            figure.savefig(partial)
        with atomic(folder / f"{name}.pdf") as partial:
            figure.savefig(partial, metadata={"CreationDate": None})
