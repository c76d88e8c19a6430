"""`alzflow init`: a new study's config.yaml."""

import shlex
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import yaml

from alzflow.cli.headings import candidates, read_headings
from alzflow.cohort.columns import REQUIRED, STANDARD
from alzflow.cohort.problems import quoted
from alzflow.cohort.tables import UNNAMED
from alzflow.errors import InputError
from alzflow.files import write_text
from alzflow.layout import CONFIG_NAME, workflow_root
from alzflow.settings.places import keep_apart

_SOURCES = {"adni": "a folder or a zip", "sheet": "a file", "bids": "a folder"}
_BLOCK_HINTS = """\
# A column is a feature only if a block names it, in full or by a glob. The papers look for the
# blocks apoe, csf, cognitive, clinical, thickness, volume and snp.
# blocks:
#   csf: [tau, "abeta*"]"""
_ADNI_HINTS = """\
# Filters, by what held at baseline:
# phases: [ADNI1, ADNIGO, ADNI2, ADNI3, ADNI4]
# field_strength: 1.5
# amyloid: positive
# participants: wanted.txt"""


def init(study: Path, kind: str, source: Path) -> int:
    _require_source(kind, source)
    # A sheet's scans are found from the folder that holds it, even if the sheet is a link.
    source = source.parent.resolve() / source.name if kind == "sheet" else source.resolve()
    _require_room(study, source)
    headings, columns, advice = _reading(source) if kind == "sheet" else ([], {}, [])
    # An input inside the study moves with it, and any other stays where it is.
    if source.is_relative_to(study.resolve()):
        source = source.relative_to(study.resolve())

    hints = [_ADNI_HINTS] if kind == "adni" else _table_settings(headings, columns)
    cohort = textwrap.indent("\n".join([f"{kind}: {_in_yaml(str(source))}", *hints]), "  ")
    template = (workflow_root() / "config" / "new_study.yaml").read_text(encoding="utf-8")
    write_text(study / CONFIG_NAME, template.replace("  sheet: people.csv", cohort))

    print(f"Wrote {study / CONFIG_NAME}.", *advice, sep="\n")
    print(f"Every setting is explained in {workflow_root() / 'config' / 'README.md'}. Next:")
    for command in ("check", "run"):
        print(f"  alzflow {command} {shlex.quote(str(study))}")
    return 0


def _require_source(kind: str, source: Path) -> None:
    zipped = kind == "adni" and source.suffix.lower() == ".zip" and source.is_file()
    if not (source.is_file() if kind == "sheet" else source.is_dir() or zipped):
        if not source.exists():
            raise InputError(f"{source} does not exist. Check the path after --{kind}.")
        choices = ", ".join(f"--{name} takes {what}" for name, what in _SOURCES.items())
        raise InputError(f"{source} is not {_SOURCES[kind]}: {choices}.")


def _require_room(study: Path, source: Path) -> None:
    config = study / CONFIG_NAME
    if config.exists() or config.is_symlink():
        raise InputError(f"{config} already exists. Edit it, or choose another study folder.")
    if study.exists() and not study.is_dir():
        raise InputError(f"{study} is a file. Name a folder for the study.")
    keep_apart(study, [str(source)])
    if not (study / ".snakemake").exists() and any((study / "results").glob("[!.]*")):
        raise InputError(
            f"{study / 'results'} holds files that alzflow did not make and might overwrite. "
            "Move them, or choose another study folder."
        )


def _reading(sheet: Path) -> tuple[list[str], dict[str, str], list[str]]:
    """The sheet's headings, the standard columns among them, and what to say of those."""
    try:
        headings = [name for name in read_headings(sheet) if not name.startswith(UNNAMED)]
    except InputError as error:
        return [], {}, [f"No heading could be read, so `columns` is left to you: {error}"]
    found = {name: candidates(name, headings) for name in STANDARD}
    columns = {name: options[0] for name, options in found.items() if len(options) == 1}
    return headings, columns, list(_advice(columns, found))


def _table_settings(headings: Sequence[str], columns: Mapping[str, str]) -> Iterator[str]:
    yield from _comment(f"Your headings for any of {', '.join(STANDARD)}.")
    yield "columns:"
    for name in STANDARD:
        if name in columns:
            yield f"  {name}: {_in_yaml(columns[name])}"
        elif name in REQUIRED:
            yield f"  # {name}: Heading"
    yield _BLOCK_HINTS
    if others := [heading for heading in headings if heading not in columns.values()]:
        yield from _comment(f"The other headings are {', '.join(map(_in_yaml, others))}")


def _advice(columns: Mapping[str, str], found: Mapping[str, Sequence[str]]) -> Iterator[str]:
    if columns:
        yield "By their headings, these columns are read. Correct any under `columns`."
        yield from (f"  {name:<12} {quoted(heading)}" for name, heading in columns.items())
    for name, options in found.items():
        if len(options) > 1:
            choice = " or ".join(map(quoted, options))
            yield f"`{name}` could be {choice}. Name one under `columns`."
    if not found["participant"]:
        yield "Name the participant's heading under `columns`."
    if not found["diagnosis"]:
        yield "Name the diagnosis's heading under `columns`."
        yield "If this is only for `alzflow predict`, set `undiagnosed: true` under `cohort`."
    if "t1" in columns:
        yield "To use other columns as features, list them under `blocks`."
    else:
        yield "A run needs T1 scans (`t1` under `columns`), or features listed under `blocks`."


def _comment(text: str) -> list[str]:
    lines = textwrap.wrap(text, 94, max_lines=12, placeholder=" ...", break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def _in_yaml(text: str) -> str:
    """On one line, whatever it holds."""
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=sys.maxsize).strip()
