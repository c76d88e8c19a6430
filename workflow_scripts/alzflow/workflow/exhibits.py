"""How `snakemake --report` lists a folder of tables or figures."""

from typing import Any


def exhibits(ending: str, category: str) -> dict[str, Any]:
    return {"patterns": [f"{{name}}.{ending}"], "category": category, "labels": {"name": "{name}"}}
