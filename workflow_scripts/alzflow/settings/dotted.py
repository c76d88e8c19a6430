"""A setting's dotted name, such as `imaging.resolution_mm`."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any


def value_of(name: str, settings: Mapping[str, Any]) -> Any:
    return reduce(getitem, name.split("."), settings)


def nested(name: str, value: str) -> str:
    """As it is written in config.yaml."""
    return f"{name.replace('.', ': {')}: {value}" + "}" * name.count(".")
