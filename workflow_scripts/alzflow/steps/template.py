"""Prepare for the scans: the template's maps, and the description that BIDS asks for."""

from pathlib import Path

from alzflow.files import write_json
from alzflow.imaging.outputs import SPACE
from alzflow.imaging.template_building import build_template

DESCRIPTION = {
    "Name": "alzflow derivatives",
    "BIDSVersion": "1.10.0",
    "DatasetType": "derivative",
    "GeneratedBy": [{"Name": "alzflow"}],
}


def run(folder: Path, description: Path) -> None:
    write_json(description, DESCRIPTION)
    build_template().save(folder)
    write_json(folder / "template.json", {"format": 1, "space": SPACE})
