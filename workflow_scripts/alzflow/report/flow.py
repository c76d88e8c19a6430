"""The cohort's flow as a table, for the report and the quality-control page."""

import pandas as pd

from alzflow.cohort.flow import ALL
from alzflow.cohort.stages import severity
from alzflow.papers.exhibits import Table

LEFT_OUT = "Left out"
_UNKNOWN = "(missing)"


def flow_table(flow: pd.DataFrame, number: str = "") -> Table:
    """Steps down and diagnoses across, from the rows of `cohort_flow`."""
    groups = sorted(
        set(flow["diagnosis"].dropna()) - {ALL}, key=lambda name: (severity(name), name)
    )
    groups += [_UNKNOWN] * bool(flow["diagnosis"].isna().any())
    longitudinal = bool((flow["visits"] != flow["participants"]).any())
    rows: list[list[str | None]] = []
    for (stage, step), own in flow.fillna(_UNKNOWN).groupby(["stage", "step"], sort=False):
        lost = stage != "total"
        counts = {
            row.diagnosis: "-" * lost + str(row.participants) + f" ({row.visits})" * longitudinal
            for row in own.itertuples()
        }
        name = f"{LEFT_OUT} ({step})" if lost else str(step)
        rows.append([name, *(counts.get(group, "0") for group in (*groups, ALL))])
    caption = (
        "Participants"
        + " (and visits)" * longitudinal
        + ", by their diagnosis at baseline. Someone without an accepted scan still counts in "
        "analyses that need none, and each paper may leave out more."
        + " Someone who loses one visit may keep another."
        * longitudinal
    )
    return Table(number, caption, ["Step", *groups, "All"], rows)
