"""The folder of all tables, with the clutter that a real one gathers."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from alzflow.simulate.archive import MACOS_STUB
from alzflow.simulate.measures import Record
from alzflow.simulate.series import Series
from alzflow.simulate.tables.adnimerge import adnimerge
from alzflow.simulate.tables.clinical import clinical_tables
from alzflow.simulate.tables.csf import csf_tables
from alzflow.simulate.tables.enrolment import enrolment_tables
from alzflow.simulate.tables.freesurfer import freesurfer_tables
from alzflow.simulate.tables.image_lists import collection, image_tables
from alzflow.simulate.tables.rows import file_name, write_csv

_DICTIONARY = [{"PHASE": "ADNI1", "TBLNAME": "MMSE", "FLDNAME": "MMSCORE", "TEXT": "Total score"}]


def write_tables(
    folder: Path, records: Sequence[Record], planned: Sequence[Series], old: bool
) -> None:
    people = [record.person for record in records if record.visit.month == 0]
    tables = dict(
        chain(
            enrolment_tables(people, old),
            clinical_tables(records, old),
            csf_tables(records, old),
            freesurfer_tables(records, old),
            image_tables(planned, old),
            [("ADNIMERGE", adnimerge(records) if old else [])],
            [("DATADIC", _DICTIONARY), ("MMSE_DICT", _DICTIONARY)],
        )
    )
    files = {file_name(table, old): rows for table, rows in tables.items()}
    files[f"Simulated_collection_{'7_03_2023' if old else '3_02_2026'}.csv"] = collection(planned)
    if not old:
        # Left from an earlier download, when fewer people had been tested.
        files["MMSE_14Nov2023.csv"] = tables["MMSE"][:3]
    folder.mkdir()
    for name, rows in files.items():
        if rows:
            write_csv(folder / name, rows)
    (folder / f"._{file_name('PTDEMOG', old)}").write_bytes(MACOS_STUB)
