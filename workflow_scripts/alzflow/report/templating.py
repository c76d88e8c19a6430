"""Fills the templates of the HTML pages."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from alzflow.files import atomic


def write_page(path: Path, template: str, **content: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with atomic(path) as partial:
        environment.get_template(template).stream(**content).dump(str(partial), "utf-8")
