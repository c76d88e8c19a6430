"""Whose visit each row is, and which rows are in the cohort."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from alzflow.cohort.cells import spelling_key
from alzflow.cohort.columns import LAST_MONTH, read_month
from alzflow.cohort.index import Exclusion
from alzflow.cohort.labels import LONGEST_IDENTIFIER, bids_label
from alzflow.cohort.listing import Listing
from alzflow.cohort.problems import Problems, quoted
from alzflow.cohort.table_files import read_grids
from alzflow.cohort.tables import Row, name_key, read_table, usual_spellings

MAX_DIAGNOSES = 30
NOT_LISTED = "Not in the participants file", "not in the participants file"


@dataclass(frozen=True)
class Entry:
    participant: str
    month: int
    diagnosis: str | None
    row: Row
    images: dict[str, list[Path]]

    def exclusion(self, stage: str, item: str, cause: str, reason: str) -> Exclusion:
        return Exclusion(self.participant, self.month, stage, item, reason, cause, self.diagnosis)


def identify(listing: Listing, problems: Problems, undiagnosed: str | None) -> list[Entry]:
    """One entry for each row, in order of participant and month. `undiagnosed` stands in for a
    missing diagnosis."""
    columns = listing.columns
    spelling = _diagnosis_spellings(listing, problems) if "diagnosis" in columns else {}
    entries = []
    for row, images in zip(listing.table.rows, listing.images, strict=True):
        participant = str(row.cells.get(columns["participant"], ""))
        month_text = row.cells.get(columns["month"], "") if "month" in columns else "0"
        month = read_month(month_text)
        if not 0 < len(participant) <= LONGEST_IDENTIFIER:
            problems.add(
                f"{row.place}: the participant is {quoted(participant)}",
                f"Give each row an identifier of at most {LONGEST_IDENTIFIER} characters, "
                "or delete the row.",
            )
        elif month is None:
            problems.add(
                f"{row.place}: {columns['month']} is {quoted(month_text)}",
                f"Write whole months since baseline, from 0 to {LAST_MONTH}.",
            )
        else:
            diagnosis = spelling.get(row.value(columns.get("diagnosis")) or "", undiagnosed)
            entries.append(Entry(participant, month, diagnosis, row, images))
    _check_distinct(entries, problems)
    return sorted(entries, key=lambda entry: (entry.participant, entry.month))


def _diagnosis_spellings(listing: Listing, problems: Problems) -> dict[str, str]:
    column = listing.columns["diagnosis"]
    spelling = usual_spellings(str(text) for r in listing.table.rows if (text := r.value(column)))
    count = len(set(spelling.values()))
    if count > MAX_DIAGNOSES:
        problems.add(
            f"the diagnosis column {quoted(column)} holds {count} different values",
            f"Choose a column of at most {MAX_DIAGNOSES} groups in `cohort.columns`.",
        )
    return spelling


def _check_distinct(entries: list[Entry], problems: Problems) -> None:
    visits: dict[tuple[str, int], Entry] = {}
    names: dict[str, Entry] = {}
    for entry in entries:
        first = visits.setdefault((entry.participant, entry.month), entry)
        if first is not entry:
            problems.add(
                f"{entry.row.place}: {quoted(entry.participant)} at month {entry.month} "
                f"is also at {first.row.place}",
                "Keep one row for each visit. A `month` column tells a person's visits apart.",
            )
        # Probably one person, who would then be on both sides of a split; and if not, two
        # people who share one folder on a disk that ignores case.
        namesakes = (
            names.setdefault(spelling_key(name), entry)
            for name in (entry.participant, bids_label(entry.participant))
        )
        if other := next((e for e in namesakes if e.participant != entry.participant), None):
            problems.add(
                f"{entry.row.place}: {quoted(entry.participant)} is too like "
                f"{quoted(other.participant)} at {other.row.place}",
                "Spell one person's identifier the same way throughout, and make two people's "
                "differ by more than letter case.",
            )


def read_participants(path: Path, headings: Collection[str], problems: Problems) -> set[str]:
    """The identifiers in a list of one per line, or in a table's participant column."""
    table = read_table(path, headings, Problems(path))
    keys = set(map(name_key, headings))
    if column := next((name for name in table.columns if name_key(name) in keys), None):
        rows = read_table(path, headings, problems).rows
        return {str(row.cells.get(column, "")) for row in rows} - {""}
    if len(table.columns) > 1:
        problems.add(
            f"{path.name} has several columns, and none is named 'participant'",
            "List one identifier on each line, or name their column.",
        )
    return {str(cells[0]) for _, cells in read_grids(path)[0].lines()} - {""}


def select(entries: list[Entry], wanted: set[str] | None) -> tuple[list[Entry], list[Exclusion]]:
    """The entries that have a diagnosis and are `wanted`, and why each other one is left out."""
    kept, exclusions = [], []
    for entry in entries:
        if wanted is not None and entry.participant not in wanted:
            exclusions.append(entry.exclusion("filter", "visit", *NOT_LISTED))
        elif entry.diagnosis is None:
            reason = f"no diagnosis at {entry.row.place}"
            exclusions.append(entry.exclusion("source", "visit", "No diagnosis", reason))
        else:
            kept.append(entry)
    unknown = (wanted or set()) - {entry.participant for entry in entries}
    return kept, [*exclusions, *map(only_listed, sorted(unknown))]


def only_listed(name: str) -> Exclusion:
    cause, reason = "Only in the participants file", "in the participants file, but has no row"
    return Exclusion(name, None, "filter", "visit", reason, cause, None)
