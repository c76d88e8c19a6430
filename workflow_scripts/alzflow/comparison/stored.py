"""The JSON files that the steps of `compare` and `audit` hand on."""

from pathlib import Path
from typing import Any

from alzflow.errors import InputError
from alzflow.files import read_json, write_json

FORMAT = 1


def store(path: Path, **content: Any) -> None:
    write_json(path, {"format": FORMAT, **content})


def recall(path: Path) -> dict[str, Any]:
    content = read_json(path)
    if content.pop("format") > FORMAT:
        raise InputError(f"{path} comes from a newer alzflow. Upgrade, or delete the file.")
    return content
