"""What the HTML pages share: their templates, and the table of the cohort's flow."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from alzflow.cohort.flow import ALL
from alzflow.cohort.stages import severity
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


def flow_table(flow: pd.DataFrame) -> dict[str, Any]:
    """Steps down and diagnoses across, from the rows of `cohort_flow`."""
    unknown = "(missing)"
    groups = sorted(
        set(flow["diagnosis"].dropna()) - {ALL}, key=lambda name: (severity(name), name)
    )
    groups += [unknown] * bool(flow["diagnosis"].isna().any())
    steps = []
    for (stage, step), rows in flow.fillna(unknown).groupby(["stage", "step"], sort=False):
        counts = {row["diagnosis"]: row for row in rows.to_dict("records")}
        cells = [counts.get(group) for group in (*groups, ALL)]
        steps.append({"stage": stage, "step": step, "cells": cells})
    longitudinal = bool((flow["visits"] != flow["participants"]).any())
    return {"groups": [*groups, "All"], "steps": steps, "longitudinal": longitudinal}
