"""A study's settings: the defaults, then the user's files, then single overrides."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from alzflow.errors import InputError
from alzflow.imaging.atlas_catalogue import BUILT_IN
from alzflow.layout import workflow_root
from alzflow.papers.registry import PAPERS
from alzflow.settings.validation import as_declared, nearest, schema_problems
from alzflow.settings.yaml_file import read_settings_file

Settings = dict[str, Any]


def load_settings(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Settings:
    """Raises one InputError that lists every problem, one a line."""
    settings, schema = _shipped(""), _shipped(".schema")
    for paper in PAPERS:
        settings[paper] = _shipped("", paper)
        schema["properties"][paper] = _shipped(".schema", paper)
    for layer in [*map(read_settings_file, files), overrides or {}]:
        settings = _merged(settings, layer)
    settings = as_declared(settings, schema)
    problems = list(schema_problems(settings, schema)) or list(_conflicts(settings))
    if problems:
        source = ", ".join(map(str, files)) or "--config"
        raise InputError("\n".join(f"{source}: {problem}" for problem in problems))
    return settings


def _shipped(kind: str, paper: str | None = None) -> Settings:
    name = f"papers/{paper}{kind}.yaml" if paper else f"config{kind}.yaml"
    return yaml.safe_load((workflow_root() / "config" / name).read_bytes())


def _merged(base: Mapping[str, Any], layer: Mapping[str, Any]) -> Settings:
    merged = dict(base)
    for key, value in layer.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            merged[key] = _merged(base[key], value)
        # A heading whose entries are all commented out leaves the defaults alone.
        elif value is not None or key not in base:
            merged[key] = value
    return merged


def _conflicts(settings: Settings) -> Iterator[str]:
    cohort, custom = settings["cohort"], settings["custom_atlases"]
    if cohort["sheet"] and cohort["bids"]:
        yield "`cohort` has both `sheet` and `bids`. Keep one."
    for name in custom:
        if name in BUILT_IN:
            yield f"`custom_atlases: {name}` has the name of a built-in atlas. Rename it."
    known = [*BUILT_IN, *custom]
    for name in settings["atlases"]:
        if name not in known:
            yield f"`atlases`: {name!r} is unknown. {nearest(name, known)}"
