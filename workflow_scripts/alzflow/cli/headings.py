"""What `alzflow init` makes of a sheet's headings. It writes its reading into the settings, where
the user sees and corrects it: no run guesses."""

import re
from collections.abc import Sequence
from pathlib import Path

from alzflow.cohort.cells import spelling_key
from alzflow.cohort.columns import STANDARD
from alzflow.cohort.problems import Problems
from alzflow.cohort.tables import name_key, read_table

_PERSON = ("participant", "subject", "patient")
# A bare ID may be a scan's, which would put one person on both sides of a split. `month` has no
# other name, or a visit's number would be taken for months.
_OTHER_NAMES = {
    "participant": (*_PERSON, "ptid", *(f"{word}{s}id" for word in _PERSON for s in ("_", ""))),
    "diagnosis": ("dx", "group", "diagnostic_group", "research_group"),
    "age": ("age_years", "age_(years)", "age_(yrs)", "age_(y)"),
    "sex": ("gender", "ptgender", "m/f", "sex_(m/f)", "gender_(m/f)"),
    "education": ("educ", "pteducat", "education_years", "education_(years)", "years_of_education"),
    "handedness": ("hand",),
    "icv": ("tiv", "etiv", "estimatedtotalintracranialvol"),
    "site": ("centre", "center"),
    "t1": ("t1w", "t1_path", "t1_file", "t1w_path"),
    "pet": ("pet_path", "pet_file"),
}


def read_headings(sheet: Path) -> list[str]:
    expected = [*STANDARD, *(name for names in _OTHER_NAMES.values() for name in names)]
    return read_table(sheet, expected, Problems(sheet)).columns


def candidates(standard: str, headings: Sequence[str]) -> list[str]:
    """The headings that could mean a standard column. Its own name wins, as it does in a run."""
    if exact := [heading for heading in headings if name_key(heading) == standard]:
        return exact
    names = set(map(_bare, (standard, *_OTHER_NAMES.get(standard, ()))))
    found = [heading for heading in headings if _bare(heading) in names]
    # Beside DX_bl or Clinical diagnosis, a group may as well be a trial's arm.
    if list(map(_bare, found)) == ["group"]:
        found += [heading for heading in headings if re.search("dx|diag", _bare(heading))]
    return found


def _bare(heading: str) -> str:
    """Equal for Subject ID, SubjectID and R's Subject.ID."""
    return "".join(filter(str.isalnum, spelling_key(heading)))
