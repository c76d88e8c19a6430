"""What `alzflow init` makes of a sheet's headings. It writes its reading into the settings, where
the user sees and corrects it: no run guesses."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from alzflow.cohort.columns import STANDARD
from alzflow.cohort.problems import Problems
from alzflow.cohort.tables import name_key, read_table
from alzflow.errors import InputError

_PERSON = ("participant", "subject", "patient")
# A bare ID may be a scan's, which would put one person on both sides of a split. `month` has no
# other name, or a visit's number would be taken for months.
_OTHER_NAMES = {
    "participant": (*_PERSON, *(f"{word}{s}id" for word in _PERSON for s in ("_", ""))),
    "diagnosis": ("dx", "group", "diagnostic_group", "research_group"),
    "age": ("age_years", "age_(years)", "age_(y)"),
    "sex": ("gender", "m/f"),
    "education": ("educ", "education_years", "education_(years)", "years_of_education"),
    "handedness": ("hand",),
    "icv": ("tiv", "etiv", "estimatedtotalintracranialvol"),
    "site": ("centre", "center"),
    "t1": ("t1w", "t1_path", "t1_file", "t1w_path"),
}


def read_headings(sheet: Path) -> list[str]:
    """None of a sheet that cannot be read yet, whose faults `alzflow check` names."""
    expected = [*STANDARD, *(name for names in _OTHER_NAMES.values() for name in names)]
    try:
        return read_table(sheet, expected, Problems(sheet)).columns
    except InputError:
        return []


def standard_columns(headings: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each standard name and its heading. Of two that could be meant, neither is chosen."""
    for standard in STANDARD:
        exact = [heading for heading in headings if name_key(heading) == standard]
        names = _OTHER_NAMES.get(standard, ())
        found = exact or [heading for heading in headings if name_key(heading) in names]
        if len(found) == 1:
            yield standard, found[0]
