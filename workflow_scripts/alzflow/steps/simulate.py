"""Write the demo's simulated download."""

from pathlib import Path

from alzflow.simulate.download import simulate
from alzflow.simulate.options import DEMO


def run(folder: Path) -> None:
    simulate(folder, DEMO)
