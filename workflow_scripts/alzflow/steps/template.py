"""Build the template's maps."""

from pathlib import Path

from alzflow.files import write_json
from alzflow.imaging.outputs import SPACE
from alzflow.imaging.template_building import build_template


def run(folder: Path) -> None:
    build_template().save(folder)
    write_json(folder / "template.json", {"format": 1, "space": SPACE})
