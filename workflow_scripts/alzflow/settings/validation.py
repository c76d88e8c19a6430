"""Settings against their schema, with messages for the person who wrote them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from math import isfinite
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

_KINDS = {
    "array": "a list, such as [a, b]",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "empty",
    "number": "a number",
    "object": "indented `key: value` lines",
    "string": "text",
}


def as_declared(value: Any, schema: dict[str, Any]) -> Any:
    """Give each value the type that the schema declares: the diagnosis 1 is text, 5.0 folds 5."""
    if isinstance(value, dict):
        known, other = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {key: as_declared(item, known.get(key, other)) for key, item in value.items()}
    if isinstance(value, list):
        return [as_declared(item, schema.get("items", {})) for item in value]
    declared = schema.get("type", "")
    # Snakemake's --config hands over nested numbers as text.
    if isinstance(value, str) and ("integer" in declared or "number" in declared):
        with suppress(ValueError):
            value = float(value) if isfinite(float(value)) else value
    if isinstance(value, int | float) and "string" in declared:
        return str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, float):
        whole = value.is_integer() and "integer" in declared
        return int(value) if whole else float(value)
    return value


def schema_problems(settings: dict[str, Any], schema: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each problem, after the top-level key that it lies under."""
    for error in Draft202012Validator(schema).iter_errors(settings):
        where = [key for key in error.absolute_path if isinstance(key, str)]
        if error.validator == "additionalProperties":
            for problem in _unknown_keys(error, where, schema):
                yield where[0] if where else "", problem
        else:
            yield where[0], f"`{': '.join(where)}`: {_fault(error)}"


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest of the known words, or else lists them."""
    words = sorted(known)
    if close := get_close_matches(word.lower(), words, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Choose from {', '.join(words)}."


def _unknown_keys(error: ValidationError, where: list[str], root: dict[str, Any]) -> Iterator[str]:
    known = error.schema["properties"]  # type: ignore[index]
    for key in error.instance:  # type: ignore[union-attr]
        if key in known:
            continue
        places = sorted((place for place in _places(root) if place[-1] == key), key=len)
        if "." in key and key.partition(".")[0] in known:  # as the docs and messages name them
            advice = "A dot stands for nesting: `a.b` is written `a: {b: ...}`."
        elif places and not get_close_matches(key, known, cutoff=0.8):
            advice = f"Did you mean `{': '.join(places[0])}`? Check its indentation."
        else:
            advice = nearest(key, known)
        yield f"`{': '.join([*where, key])}` is not a setting. {advice}"


def _places(schema: dict[str, Any], *parents: str) -> Iterator[tuple[str, ...]]:
    for key, below in schema.get("properties", {}).items():
        yield (*parents, key)
        yield from _places(below, *parents, key)


def _fault(error: ValidationError) -> str:
    rule: Any = error.validator_value
    schema: Any = error.schema
    if error.validator == "type":
        kind = rule if isinstance(rule, str) else rule[0]
        found = "nothing" if error.instance is None else f"{error.instance!r:.60}"
        if kind == "array" and isinstance(error.path[-1], int):
            return "expected a list of lists, such as [[a, b]] or [[a, b], [a, c]]."
        return f"expected {_KINDS[kind]}, found {found}."
    if error.validator == "enum":
        return f"{error.instance!r} is unknown. {nearest(str(error.instance), map(str, rule))}"
    if "description" in schema and error.validator in ("pattern", "not"):
        return f"{error.instance!r} is not allowed. {schema['description']}"
    return f"{error.message}."
