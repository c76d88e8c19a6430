"""A study's settings: the defaults, then the user's files, then single overrides."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from alzflow.comparison.conflicts import conflicts
from alzflow.errors import InputError
from alzflow.imaging.atlas_catalogue import BUILT_IN
from alzflow.layout import workflow_root
from alzflow.papers.registry import PAPERS
from alzflow.settings.places import SOURCES
from alzflow.settings.validation import as_declared, nearest, schema_problems
from alzflow.settings.yaml_file import read_settings_file

Settings = dict[str, Any]

_STANDARD_BLOCKS = (
    *("apoe", "clinical", "cognitive", "csf", "intensity", "snp"),
    *("radiomics", "texture", "thickness", "vbm", "volume"),
)


def load_settings(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Settings:
    """Raises one InputError that lists every problem, one a line."""
    settings, problems = examine_settings(files, overrides or {})
    if problems:
        raise InputError("\n".join(line for lines in problems.values() for line in lines))
    return settings


def examine_settings(
    files: Sequence[Path], overrides: Mapping[str, Any]
) -> tuple[Settings, dict[str, list[str]]]:
    """The settings, and their problems by top-level key. A key with problems has its default."""
    defaults, schema = shipped("config"), shipped("config.schema")
    for paper in PAPERS:
        defaults[paper] = shipped(f"papers/{paper}")
        schema["properties"][paper] = shipped(f"papers/{paper}.schema")
    layers = [*map(read_settings_file, files), overrides]
    given = as_declared(reduce(_merged, layers, defaults), schema)
    source = ", ".join([*map(str, files), *(["--config"] if overrides else [])])
    problems: dict[str, list[str]] = defaultdict(list)

    def sound() -> Settings:
        return {key: defaults[key] if key in problems else given[key] for key in defaults}

    for key, problem in dict.fromkeys(schema_problems(given, schema)):
        problems[key].append(f"{source}: {problem}")
    for key, problem in _conflicts(sound(), faulty=set(problems)):
        problems[key].append(f"{source}: {problem}")
    return sound(), dict(problems)


def shipped(name: str) -> dict[str, Any]:
    """A YAML file of the workflow's own config/ folder."""
    return yaml.safe_load((workflow_root() / "config" / f"{name}.yaml").read_bytes())


def _merged(base: Mapping[str, Any], layer: Mapping[str, Any]) -> Settings:
    merged = dict(base)
    for key, value in layer.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            merged[key] = _merged(base[key], value)
        # A heading whose entries are all commented out leaves the defaults alone.
        elif value is not None or key not in base:
            merged[key] = value
    return merged


def _conflicts(settings: Settings, faulty: set[str]) -> Iterator[tuple[str, str]]:
    cohort, custom = settings["cohort"], settings["custom_atlases"]
    sources = [kind for kind in SOURCES if cohort[kind]]
    if len(sources) > 1:
        yield "cohort", f"`cohort` has both `{sources[0]}` and `{sources[1]}`. Keep one."
    for key in ("columns", "blocks"):
        if cohort["adni"] and cohort[key]:
            yield "cohort", f"`cohort: {key}` does not apply to an ADNI download. Delete it."
    for name in cohort["measured_with"].keys() - cohort["blocks"].keys():
        yield "cohort", f"`cohort: measured_with`: {name!r} is not under `cohort: blocks`."
    for name in settings["predict"]["papers"] or ():
        if name not in PAPERS:
            yield "predict", f"`predict: papers`: {name!r} is unknown. {nearest(name, PAPERS)}"
    for name in custom:
        if name in BUILT_IN:
            yield "custom_atlases", f"`custom_atlases: {name}` is a built-in name. Choose another."
    known = [*BUILT_IN, *custom]
    for name in settings["atlases"]:
        if name not in known:
            yield "atlases", f"`atlases`: {name!r} is unknown. {nearest(name, known)}"
    if not any(settings["texture"]["planes"].values()):
        yield "texture", "`texture: planes` has no plane. List an axial or a coronal one."
    if not faulty & {"cohort", "custom_atlases"}:
        blocks = {*_STANDARD_BLOCKS, *cohort["blocks"]}
        blocks |= {f"{kind}_{atlas}" for kind in ("gm", "pet") for atlas in known}
        yield from _unknown_blocks(settings, blocks)
        if "methods" not in faulty:
            yield from conflicts(settings, blocks, nearest)


def _unknown_blocks(settings: Settings, known: set[str]) -> Iterator[tuple[str, str]]:
    """A block that the cohort merely lacks is skipped, and so a misspelt one would be."""
    for paper in PAPERS:
        for name in settings[paper]["blocks"] or ():
            if name not in known:
                fault = f"{name!r} is neither a standard block nor under `cohort: blocks`."
                yield paper, f"`{paper}: blocks`: {fault} {nearest(name, known)}"
