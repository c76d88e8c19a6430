"""Draw a paper's tables and figures from its stored fits."""

from alzflow.report.draw import draw

run = draw
