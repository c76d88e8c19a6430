"""The table of a paper's participants, beside the paper's own.

Printed people are `people: {class: {n, sex, age, ...}}`, as text, under the keys of the measures.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from alzflow.papers.cells import mean_and_sd
from alzflow.papers.exhibits import SOURCE_TITLES, Results, Table
from alzflow.papers.stored import by_sample

MEASURES = {"age": "Age", "mmse": "MMSE"}


def people_table(results: Results, number: str, measures: Mapping[str, str] = MEASURES) -> Table:
    """`measures` maps columns of `results.people`, in lower case, to their headings."""
    people = in_lower_case(results.people, ["sex", *measures])
    rows: list[list[str | None]] = []
    for name, by_source in _members(results).items():
        for source, members in by_source.items():
            group = people.loc[sorted(members)]
            spreads = (mean_and_sd(group[column]) for column in measures)
            rows.append([name, source, str(len(group)), _sexes(group["sex"]), *spreads])
        if printed := results.printed["people"].get(name):
            values = (printed.get(key) for key in ("n", "sex", *measures))
            cells = (None if value is None else str(value) for value in values)
            rows.append([name, SOURCE_TITLES["printed"], *cells])
    return Table(
        number,
        "The participants at baseline. Measures are mean ± standard deviation; age is in years.",
        ["Diagnosis", "Source", "People", "Sex", *measures.values()],
        rows,
        stubs=2,
    )


def in_lower_case(people: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """These columns, in whatever case the cohort spells them. One that it lacks is empty."""
    lowered = people.rename(columns=str.lower)
    return lowered.loc[:, ~lowered.columns.duplicated()].reindex(columns=columns)


def _members(results: Results) -> dict[str, dict[str, set[str]]]:
    """Each class's people in any task, by protocol where the protocols admit different ones."""
    members: dict[str, dict[str, set[str]]] = {}
    samples = sorted(by_sample(results.fits), key=lambda entry: -len(entry[1].classes))
    for protocol, fit in samples:
        source = "This cohort" if protocol == "both" else f"This cohort, {protocol}"
        for name in fit.classes:
            members.setdefault(name, {}).setdefault(source, set())
        for participant, label in zip(fit.participants, fit.labels, strict=False):
            members[label][source].add(participant)
    return members


def _sexes(sex: pd.Series) -> str | None:
    male, female = ((sex == code).sum() for code in "MF")
    return f"{male} M, {female} F" if male + female else None
