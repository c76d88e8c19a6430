"""The report's table of who is in the cohort."""

from pathlib import Path

import pandas as pd

from alzflow.cohort.stages import severity
from alzflow.papers.baseline import read_people
from alzflow.papers.cells import mean_and_sd
from alzflow.papers.demographics import in_lower_case
from alzflow.papers.exhibits import Table

MEASURES = {"age": "Age, years", "education": "Education, years", "mmse": "MMSE", "icv": "ICV, ml"}
LEVELS = {"sex": "Sex {}", "field_strength": "{} T", "phase": "{}", "amyloid": "Amyloid {}"}


def demographics(visits: Path, cognitive: Path | None, number: str) -> Table:
    columns = ["diagnosis", "site", *MEASURES, *LEVELS]
    people = in_lower_case(read_people(visits, cognitive), columns)
    diagnoses = sorted(people["diagnosis"].dropna().unique(), key=lambda d: (severity(d), d))
    groups = [*(people[people["diagnosis"] == name] for name in diagnoses), people]
    rows: list[list[str | None]] = [["Participants", *(str(len(group)) for group in groups)]]
    for column, title in MEASURES.items():
        if people[column].notna().any():
            rows.append([title, *(mean_and_sd(group[column]) for group in groups)])
    for column, title in LEVELS.items():
        for level in sorted(people[column].dropna().unique()):
            rows.append([title.format(level), *(_share(g[column], level) for g in groups)])
    if people["site"].notna().any():
        rows.append(["Sites", *(str(group["site"].nunique()) for group in groups)])
    caption = (
        "The cohort at baseline: mean ± standard deviation, or the count and its share of those "
        "for whom it is known."
    )
    return Table(number, caption, ["Measure", *diagnoses, "All participants"], rows)


def _share(values: pd.Series, level: object) -> str | None:
    """None for fewer than two people, since one's value would be their own."""
    known = values.dropna()
    return f"{(known == level).sum()} ({(known == level).mean():.0%})" if len(known) > 1 else None
