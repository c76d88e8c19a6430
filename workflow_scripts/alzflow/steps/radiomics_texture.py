"""One scan's texture, with the co-occurrence statistics from PyRadiomics. For Python 3.9."""

from pathlib import Path
from typing import Any

from alzflow.features.radiomics_cooccurrence import cooccurrence_features
from alzflow.files import read_json, write_json


def run(brain: Path, built_in: Path, texture: dict[str, Any], output: Path) -> None:
    """The Gabor features are those of `built_in`, which is empty if the scan has no brain."""
    ours = read_json(built_in)
    gabor = {name: value for name, value in ours.items() if name.startswith("gabor_")}
    write_json(output, cooccurrence_features(brain, texture) | gabor if ours else {})
