"""From the `cohort` settings to the index, checking everything that needs no image opened."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from alzflow.cohort import bids
from alzflow.cohort.adni.assembly import read_adni
from alzflow.cohort.adni.needs import FREESURFER_BLOCKS
from alzflow.cohort.analyze_axes import with_analyze_axes
from alzflow.cohort.block_columns import BlockReader
from alzflow.cohort.columns import COVARIATES, REQUIRED, read_covariate
from alzflow.cohort.entries import Entry, identify, read_participants, select
from alzflow.cohort.freesurfer.blocks import with_freesurfer
from alzflow.cohort.freesurfer.stats import stats_files
from alzflow.cohort.genotypes.survey import with_genotypes
from alzflow.cohort.index import UNDIAGNOSED, Exclusion, Index, Visit
from alzflow.cohort.listed_scans import exists, listed_scans, refuse_shared_images
from alzflow.cohort.listing import Listing
from alzflow.cohort.problems import Problems
from alzflow.cohort.sheet import listed_path, read_sheet
from alzflow.cohort.tables import usual_spellings
from alzflow.errors import InputError

Settings = Mapping[str, Any]

_ADNI_ONLY = ("phases", "field_strength", "amyloid", "csf_source", "freesurfer_version")


def build_index(settings: Settings, study: Path, runs_freesurfer: bool = False) -> Index:
    """Read the cohort, or raise one `InputError` that lists all of its problems."""
    problems = Problems(study / _source(settings))
    folders: dict[tuple[str, int], Path] = {}
    if settings.get("adni"):
        index = read_adni(settings, study, problems, runs_freesurfer)
    else:
        listing, entries, left_out = _read_entries(settings, study, problems)
        index = _listed_index(settings, study, listing, entries, left_out, problems)
        folders = _freesurfer_folders(settings, listing, entries)
    if index.visits:
        index = with_analyze_axes(index, settings.get("analyze_axes"), study, problems)
        index = with_freesurfer(index, folders, settings, study, problems)
        index = with_genotypes(index, settings, study, problems)
    if index.visits and runs_freesurfer:
        _check_freesurfer_can_run(index, problems)
    problems.raise_if_any()
    if not index.visits:
        causes = Counter(e.cause for e in index.exclusions if e.item == "visit")
        tally = "; ".join(f"{cause}: {count}" for cause, count in causes.items())
        problems.add(
            f"nobody is in the cohort ({tally or 'there are no rows under the header'})",
            "It needs rows with a participant and a diagnosis, who pass any filter.",
        )
        problems.raise_if_any()
    return index


def _check_freesurfer_can_run(index: Index, problems: Problems) -> None:
    if not any(scan.month == 0 for scan in index.scans):
        problems.add(
            "it has no baseline T1 for `run_freesurfer`", "Add scans, or delete the setting."
        )
    for name in filter(index.blocks.__contains__, FREESURFER_BLOCKS):
        problems.add(
            f"it has the block {name}, which `run_freesurfer` also makes",
            "Delete it, or else `cohort.freesurfer`, the `freesurfer` column or the block.",
        )


def _listed_index(
    settings: Settings,
    study: Path,
    listing: Listing,
    entries: list[Entry],
    left_out: list[Exclusion],
    problems: Problems,
) -> Index:
    visits = _visits(listing, entries, problems)
    scans, without_scan = listed_scans(entries, "t1", study, problems)
    pet, without_pet = listed_scans(entries, "pet", study, problems)
    refuse_shared_images(entries, study, problems)

    rows = [entry.row for entry in entries]
    reader = BlockReader(listing.table, listing.columns, rows, visits, problems)
    blocks = {
        name: reader.read(name, names) for name, names in (settings.get("blocks") or {}).items()
    }
    for name in blocks:
        if scans and (name in ("texture", "vbm") or name.startswith("gm_")):
            problems.add(f"the block {name} is also made from the scans", "Rename the block.")
    skipped = [
        f"`cohort.{key}` is skipped, as it applies to ADNI downloads only."
        for key in _ADNI_ONLY
        if settings.get(key)
    ]
    exclusions = left_out + without_scan + without_pet
    return Index(visits, scans, blocks, exclusions, reader.notes + skipped, pet)


def input_files(settings: Settings, study: Path) -> list[Path]:
    """The tables and images that exist and that the index depends on. A bad sheet is no error."""
    source = study / _source(settings)
    files = bids.table_files(source) if settings.get("bids") else [source]
    if settings.get("participants"):
        files.append(study / settings["participants"])
    if settings.get("bids"):
        files += sorted(source.glob("sub-*/")) + sorted(source.glob("sub-*/ses-*/"))
    with suppress(InputError):
        listing, entries, _ = _read_entries(settings, study, Problems(source))
        for folder in _freesurfer_folders(settings, listing, entries).values():
            files += stats_files(study / folder)
        files += [study / p for entry in entries for paths in entry.images.values() for p in paths]
    return list(filter(exists, files))


def _source(settings: Settings) -> Path:
    return Path(settings.get("adni") or settings.get("bids") or settings["sheet"])


def _read_entries(
    settings: Settings, study: Path, problems: Problems
) -> tuple[Listing, list[Entry], list[Exclusion]]:
    read = bids.read_bids if settings.get("bids") else read_sheet
    undiagnosed = UNDIAGNOSED if settings.get("undiagnosed") else None
    required = ["participant"] if undiagnosed else REQUIRED
    listing = read(study, _source(settings), settings.get("columns") or {}, problems, required)
    if not all(name in listing.columns for name in required):
        problems.raise_if_any()
    wanted = _wanted(settings, study, listing, problems)
    entries, left_out = select(identify(listing, problems, undiagnosed), wanted)
    return listing, entries, listing.exclusions + left_out


def _freesurfer_folders(
    settings: Settings, listing: Listing, entries: list[Entry]
) -> dict[tuple[str, int], Path]:
    table = _source(settings) / "participants.tsv" if settings.get("bids") else _source(settings)
    return {
        (entry.participant, entry.month): listed_path(table, cell)
        for entry in entries
        if (cell := entry.row.value(listing.columns.get("freesurfer")))
    }


def _wanted(
    settings: Settings, study: Path, listing: Listing, problems: Problems
) -> set[str] | None:
    if not settings.get("participants"):
        return None
    headings = ("participant", "participant_id", listing.columns["participant"])
    wanted = read_participants(study / settings["participants"], headings, problems)
    return {name.removeprefix("sub-") for name in wanted} if settings.get("bids") else wanted


def _visits(listing: Listing, entries: list[Entry], problems: Problems) -> list[Visit]:
    rows = [entry.row for entry in entries]
    values: dict[str, Any] = {
        name: read_covariate(listing.table, name, listing.columns[name], rows, problems)
        for name in COVARIATES
        if name in listing.columns
    }
    sites = [str(row.value(listing.columns.get("site")) or "") for row in rows]
    spelling = usual_spellings(filter(None, sites))
    values["site"] = [spelling.get(site) for site in sites]
    return [
        Visit(
            entry.participant,
            entry.month,
            str(entry.diagnosis),
            **{name: column[position] for name, column in values.items()},
        )
        for position, entry in enumerate(entries)
    ]
