"""Writing a whole simulated download."""

import os
import shutil
import tempfile
from pathlib import Path

from alzflow.errors import InputError
from alzflow.files import write_json, write_text
from alzflow.simulate.archive import write_images
from alzflow.simulate.genotypes import draw_snps, write_genotypes
from alzflow.simulate.measures import measure
from alzflow.simulate.options import Options
from alzflow.simulate.people import enrol
from alzflow.simulate.series import plan_series
from alzflow.simulate.tables.folder import write_tables
from alzflow.simulate.truth import truth

# The reader labels every result as simulated when it meets this file.
MARK = Path("Study Data", "ALZFLOW_SIMULATED.txt")
MARK_TEXT = """alzflow simulated this whole download. None of it is from ADNI or from a person.
Keep this file with the tables: it is how alzflow knows to label its results as simulated.
"""
# Each holds the anatomy, and the one process that writes cannot keep up with more.
WORKERS = min(os.cpu_count() or 1, 4)


def simulate(folder: Path, options: Options, workers: int = 1) -> None:
    """`folder` must be new or empty. The download appears in it only when it is complete."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Name a new one.")
    folder.mkdir(parents=True, exist_ok=True)
    # Readers pass over hidden folders, so they cannot take what a kill leaves for a download.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as partial:
        _write(Path(partial), options, workers)
        for part in sorted(Path(partial).iterdir()):
            shutil.move(part, folder)


def _write(folder: Path, options: Options, workers: int) -> None:
    people = enrol(options)
    records = [record for person in people for record in measure(person, options.old)]
    imaged = {
        "all": records,
        "mci": [r for r in records if r.visit.month == 0 or r.person.baseline.diagnosis == "MCI"],
        "baseline": [record for record in records if record.visit.month == 0],
        "none": [],
    }[options.images]
    planned = [series for record in imaged for series in plan_series(record)]
    snps = draw_snps(people, options.seed)
    write_tables(folder / MARK.parent, records, planned, options.old)
    write_text(folder / MARK, MARK_TEXT)
    write_genotypes(folder / "Genetic Data", people, snps, options.seed)
    if planned:
        write_images(folder, planned, options, workers)
    write_json(folder / "truth.json", truth(options, records, planned, snps))
