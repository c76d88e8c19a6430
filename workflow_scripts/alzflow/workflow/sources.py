"""The user's atlas files, as arguments of the atlas step."""

from pathlib import Path
from typing import Any

from alzflow.imaging.atlas_catalogue import TEMPLATES
from alzflow.settings.load import Settings
from alzflow.workflow.invocation import Source


def custom_atlas(settings: Settings, name: str) -> dict[str, Any] | None:
    """Its image, labels and template, of which the last may instead name a standard space."""
    if name not in settings["custom_atlases"]:
        return None
    return {
        key: value if key == "template" and value in TEMPLATES else Source(Path(value))
        for key, value in sorted(settings["custom_atlases"][name].items())
    }
