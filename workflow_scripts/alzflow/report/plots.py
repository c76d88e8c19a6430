"""Figures in one style, at a journal's full page width, as PNG and PDF."""

from pathlib import Path

import numpy as np
from matplotlib import style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from alzflow.files import atomic
from alzflow.papers.exhibits import BrainFigure, Chart, Picture
from alzflow.report.plots_chart import draw_chart

WIDTH_INCHES = 7.1
STYLE = {
    "figure.dpi": 300,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    # A title with a fixed place is far quicker to draw, and leaves none for an axis's multiplier.
    "axes.titley": 1,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-99, 99),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "image.composite_image": False,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "lines.linewidth": 1.3,
    "pdf.fonttype": 42,
    "text.hinting": "none",  # so that text is as wide as in the PDF, which shares its layout
    "text.parse_math": False,  # a user's dollar sign stays one
}


def write_figure(description: Picture, folder: Path, name: str, simulated: bool = False) -> None:
    with style.context(["default", STYLE]):
        figure = _figure(description)
        canvas = FigureCanvasAgg(figure)
        if simulated:
            figure.suptitle("SIMULATED DATA", x=0.995, ha="right", size=8, color="#B3261E")
        if isinstance(description, Chart):
            # As the figure's own engine, it would run again for each format, with a spare drawing.
            ConstrainedLayoutEngine(hspace=0.05).execute(figure)
        canvas.draw()
        pixels = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        with atomic(folder / f"{name}.png") as partial:
            pixels.save(partial, dpi=(figure.dpi, figure.dpi), compress_level=3)
        with atomic(folder / f"{name}.pdf") as partial:
            figure.savefig(partial, metadata={"CreationDate": None})


def _figure(description: Picture) -> Figure:
    """Only pictures of the brain need the imaging libraries, which are slow to import."""
    if isinstance(description, Chart):
        return draw_chart(description, WIDTH_INCHES)
    if isinstance(description, BrainFigure):
        from alzflow.report.plots_brain import draw_slices

        return draw_slices(description, WIDTH_INCHES)
    from alzflow.report.plots_regions import draw_regions

    return draw_regions(description, WIDTH_INCHES)
