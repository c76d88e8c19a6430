"""YAML as people mean it.

PyYAML follows YAML 1.1, where `1e-3` is text, `007` is 7, `NO` is false, `2020-01-02` is a date
and a repeated key silently replaces the first.
"""

import re
from pathlib import Path
from typing import Any

import yaml

from alzflow.errors import InputError

MAX_BYTES = 1_000_000

_PLAIN_VALUES = {
    "null": r"~|null|",
    "bool": r"true|false",
    "int": r"0|-?[1-9][0-9]{0,17}",
    "float": r"-?(\d+\.\d*|\.\d+|\d+(?=[eE]))([eE][-+]?\d{1,2})?",
}


class WrittenFloat(float):
    """Remembers its spelling, in case it turns out to be a name such as 1.10."""

    text: str

    def __str__(self) -> str:
        return self.text


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def compose_node(self, parent: Any, index: Any) -> Any:
        # A few nested aliases can stand for gigabytes, and `*` more often starts a glob.
        if self.check_event(yaml.AliasEvent):
            mark = self.peek_event().start_mark
            raise yaml.MarkedYAMLError(problem="a value starts with *", problem_mark=mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        mapping = {}
        for key_node, value_node in node.value:
            key = self.construct_scalar(key_node)
            if key in mapping:
                raise InputError(
                    f"{self.name}, line {key_node.start_mark.line + 1}: `{key}` is set twice. "
                    "Merge the two entries into one."
                )
            mapping[key] = self.construct_object(value_node, deep=True)
        return mapping

    def construct_written_float(self, node: yaml.ScalarNode) -> WrittenFloat:
        number = WrittenFloat(node.value)
        number.text = node.value
        return number


for _kind, _pattern in _PLAIN_VALUES.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_kind}", re.compile(f"({_pattern})$"), None)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_written_float)


def read_settings_file(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over 1 MB, too large for settings. Is it the right file?")
        with path.open(encoding="utf-8-sig") as stream:
            settings = yaml.load(stream, _Loader) or {}
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid YAML{_where(error)}. Indent with spaces, start the entries under "
            "one heading in the same column, and put quotes around values that hold any of "
            ": # * { } [ ] ,"
        ) from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold `key: value` lines, such as `seed: 0`.")
    return settings


def _where(error: Exception) -> str:
    if not (isinstance(error, yaml.MarkedYAMLError) and error.problem_mark):
        return f": {' '.join(str(error).split())}"
    # An unclosed bracket or quote is noticed lines later, and the context is where it opened.
    lines = sorted({mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark})
    start = f", in the entry that starts at line {lines[0]}" * (len(lines) > 1)
    return f" at line {lines[-1]}{start} ({error.problem})"
