"""Whose visit each folder in a subjects folder is, by its name."""

import os
import re
from collections import defaultdict
from datetime import date
from pathlib import Path

from alzflow.cohort.adni.timeline import MAX_DAYS_APART
from alzflow.cohort.columns import read_month
from alzflow.cohort.index import Index, Visit

# Clinica writes 002_S_0295 as ADNI002S0295.
_PTID = re.compile(r"(?i)(?<![0-9])([0-9]{3})_?S_?([0-9]{4,5})(?![0-9])")
_BIDS = re.compile(r"(?:sub-)?(.+?)(?:_ses-.*)?")
_SESSION = re.compile(r"ses-[0-9A-Za-z+]+")
_IMAGE = re.compile(r"(?<![0-9A-Za-z])I[0-9]+")
_DATE = re.compile(r"(?<![0-9])[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SCREENING = ("sc", "scmri")


def subject_folders(root: Path) -> list[Path]:
    """Those directly in `root`, or in its `sub-*/ses-*`, but for FreeSurfer's templates."""
    folders = [*root.glob("[!.]*/"), *root.glob("sub-*/ses-*/")]
    return sorted(
        folder
        for folder in folders
        if not folder.name.startswith("fsaverage")
        and any(os.path.isdir(folder / name) for name in ("stats", "mri"))  # noqa: PTH112
    )


class Matcher:
    def __init__(self, index: Index) -> None:
        self._visits: dict[str, dict[int, Visit]] = defaultdict(dict)
        for visit in index.visits:
            self._visits[visit.participant][visit.month] = visit
        # The image ids and the session labels of each participant's scans.
        self._months = {
            (scan.participant, word): scan.month
            for scan in index.scans
            for path in scan.candidates
            for word in (*_IMAGE.findall(path)[-1:], *_SESSION.findall(path)[-1:])
        }

    def visit(self, name: str) -> Visit | None:
        """`name` is a folder's, with `_` in place of any slash."""
        participant, rest = self._participant(name)
        visits = self._visits.get(participant, {})
        if not rest:
            return visits.get(0)
        for word in (*_IMAGE.findall(rest), *_SESSION.findall(rest)):
            if (participant, word) in self._months:
                return visits[self._months[participant, word]]
        if written := _DATE.search(rest):
            return _nearest(written[0], list(visits.values()))
        for word in re.split(r"[-_.]", rest.lower()):
            if word in _SCREENING or re.fullmatch("bl|baseline|m[0-9]+", word):
                month = 0 if word in _SCREENING else read_month(word)
                return None if month is None else visits.get(month)
        return None

    def _participant(self, name: str) -> tuple[str, str]:
        """And what else the name says."""
        bids = _BIDS.fullmatch(name)
        if name in self._visits or not bids:
            return name, ""
        if bids[1] not in self._visits and (ptid := _PTID.search(name)):
            return f"{ptid[1]}_S_{ptid[2]}", name[ptid.end() :]
        return bids[1], name[bids.end(1) :]


def _nearest(written: str, visits: list[Visit]) -> Visit | None:
    try:
        day = date.fromisoformat(written)
    except ValueError:
        return None
    gaps = {abs(date.fromisoformat(v.date) - day).days: v for v in reversed(visits) if v.date}
    return gaps[min(gaps)] if gaps and min(gaps) <= MAX_DAYS_APART else None
