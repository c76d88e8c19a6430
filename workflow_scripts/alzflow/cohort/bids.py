"""A cohort described by a BIDS folder: participants.tsv, sessions files and images."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from alzflow.cohort.bids_images import pet_sidecars, ranked_fdg, ranked_t1
from alzflow.cohort.cells import StoredNumber, number
from alzflow.cohort.columns import MODALITIES, expected_names, find_columns, read_month
from alzflow.cohort.index import Exclusion
from alzflow.cohort.listing import Listing
from alzflow.cohort.problems import Problems, quoted
from alzflow.cohort.tables import Row, Table, read_table
from alzflow.errors import InputError

_DAYS_PER_MONTH = 365.25 / 12
_NO_SESSION = ""


def table_files(root: Path) -> list[Path]:
    sessions = sorted(root.glob("sub-*/sub-*_sessions.tsv"))
    return [root / "participants.tsv", *sessions, *pet_sidecars(root)]


def read_bids(
    study: Path,
    folder: Path,
    mapping: Mapping[str, str | None],
    problems: Problems,
    required: Sequence[str],
) -> Listing:
    root = study / folder
    if not (root / "participants.tsv").is_file():
        raise InputError(
            f"{root} has no participants.tsv. `cohort.bids` must be the top folder of a BIDS "
            "data set, with participants.tsv giving each participant's diagnosis."
        )
    mapping = {"participant": "participant_id", **mapping}
    people = read_table(root / "participants.tsv", expected_names(mapping), problems)
    identifier = people.find(mapping["participant"] or "")
    if identifier is None:
        columns = find_columns(people, mapping, problems, required)
        return Listing(people, columns, [{} for _ in people.rows])

    def from_study(path: Path) -> Path:
        return folder / path.relative_to(root)

    wanted = [kind for kind in MODALITIES if mapping.get(kind, kind)]
    names = dict.fromkeys(people.columns)
    month_column = people.find(mapping.get("month") or "month") or mapping.get("month") or "month"
    age_column = people.find(mapping.get("age") or "age")
    rows, images, exclusions, listed = [], [], [], set()
    for person in people.rows:
        label = person.cells.get(identifier, "").removeprefix("sub-")
        listed.add(f"sub-{label}")
        if not re.fullmatch(r"[0-9A-Za-z+]+", label):
            problems.add(
                f"{person.place}: {quoted(person.cells.get(identifier, ''))} is no BIDS identifier",
                "Write it as sub-<letters and digits>.",
            )
            continue
        sessions = _sessions(root / f"sub-{label}", person, people, problems)
        months = _months(sessions, month_column, problems)
        for session, row in sessions.items():
            names.update(dict.fromkeys(row.cells))
            if session not in months:
                reason = f"{session} is in the same month as an earlier session"
                cause = "Second session in a month"
                exclusions.append(Exclusion(label, None, "source", "visit", reason, cause, None))
                continue
            cells = row.cells | {identifier: label, month_column: months[session]}
            if age_column and row.value(age_column) == person.value(age_column):
                cells[age_column] = _age_at(months[session], row.value(age_column) or "")
            rows.append(Row(row.place, cells))
            visit = root / f"sub-{label}" / session
            fdg, other_pet = ranked_fdg(visit / "pet", root)
            found = {"t1": ranked_t1(visit / "anat"), "pet": fdg}
            images.append({kind: [*map(from_study, found[kind])] for kind in wanted})
            month, cause = read_month(months[session]), "Not a T1 or FDG-PET series"
            exclusions += [
                Exclusion(
                    label, month, "files", "series", f"{from_study(path)}: {why}", cause, None
                )
                for path, why in other_pet.items()
            ]
    for subject in sorted(root.glob("sub-*/")):
        if subject.name not in listed:
            label, cause = subject.name.removeprefix("sub-"), "Not in participants.tsv"
            reason = f"the folder {subject.name} has no row in participants.tsv"
            exclusions.append(Exclusion(label, None, "source", "visit", reason, cause, None))

    table = Table(list(names | {month_column: None}), rows, people.has_semicolons)
    if not table.find("diagnosis") and table.find("group"):
        mapping = {"diagnosis": "group", **mapping}
    unread = dict.fromkeys(MODALITIES)
    columns = find_columns(table, {**mapping, "month": month_column, **unread}, problems, required)
    return Listing(table, columns, images, exclusions)


def _sessions(subject: Path, person: Row, people: Table, problems: Problems) -> dict[str, Row]:
    """Each session's cells: the participant's, overlaid by the session's own."""
    sessions = {
        folder.name: Row(f"{person.place} ({folder.name})", person.cells)
        for folder in sorted(subject.glob("ses-*/"))
    }
    path = subject / f"{subject.name}_sessions.tsv"
    if path.is_file():
        table = read_table(path, ["session_id"], problems)
        column = table.find("session_id") or ""
        seen = set()
        for row in table.rows:
            session = "ses-" + row.cells.get(column, "").removeprefix("ses-")
            if session in seen or not re.fullmatch(r"ses-[0-9A-Za-z+]+", session):
                problems.add(
                    f"{row.place}: session_id is missing, malformed or repeated",
                    "Give each row its own session_id, as ses-<letters and digits>.",
                )
                continue
            seen.add(session)
            # A session's n/a stands: a diagnosis or a score must not be carried to a later visit.
            own = {people.find(name) or name: text for name, text in row.cells.items()}
            sessions[session] = Row(f"{person.place} with {row.place}", person.cells | own)
    return sessions or {_NO_SESSION: person}


def _months(sessions: dict[str, Row], column: str, problems: Problems) -> dict[str, str]:
    """Each session's month, as text. Of sessions dated in one month, only the first is given."""
    stated = {session: row.value(column) for session, row in sessions.items()}
    if any(stated.values()):
        return {session: month or "" for session, month in stated.items()}
    labels = {session: session.removeprefix("ses-") for session in sessions}
    if all(re.fullmatch(r"(?i)m[0-9]+|bl|baseline", label) for label in labels.values()):
        return labels
    if len(sessions) == 1:
        return dict.fromkeys(sessions, "0")
    try:
        days = {
            s: date.fromisoformat((r.value("acq_time") or "")[:10]) for s, r in sessions.items()
        }
    except ValueError:
        problems.add(
            f"{next(iter(sessions.values())).place}: nothing says when {', '.join(sessions)} were",
            "Give sub-<label>_sessions.tsv a `month` column (0 is baseline) or an `acq_time` "
            "(2020-01-31T09:00:00) for each session, or name the sessions ses-M000, ses-M012.",
        )
        return dict.fromkeys(list(sessions)[:1], "0")
    first_in_month: dict[int, str] = {}
    for session in sorted(days, key=lambda session: sessions[session].cells["acq_time"]):
        month = round((days[session] - min(days.values())).days / _DAYS_PER_MONTH)
        first_in_month.setdefault(month, session)
    return {session: str(month) for month, session in first_in_month.items()}


def _age_at(month: str, age_at_baseline: str) -> str:
    months, age = read_month(month), number(age_at_baseline, ".")
    return StoredNumber(round(age + months / 12, 2)) if months and age else age_at_baseline
