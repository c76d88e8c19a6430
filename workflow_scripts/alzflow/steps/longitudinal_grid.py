"""Prepare the mask and the intensity landmarks that all longitudinal volumes share."""

from pathlib import Path

from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.outputs import GridFiles
from alzflow.imaging.template import Template


def run(template: Path, voxel_mm: float, folder: Path) -> None:
    Grid.from_template(Template.load(template).reference, voxel_mm).save(GridFiles(folder))
