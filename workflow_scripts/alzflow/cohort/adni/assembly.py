"""From a download to the index: its tables, then its images, then the filters."""

import gc
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from alzflow.cohort.adni import catalogue, csf, measures, needs, ucsf
from alzflow.cohort.adni.download import Download, walk
from alzflow.cohort.adni.filters import Selection
from alzflow.cohort.adni.frame import Frame
from alzflow.cohort.adni.images.choice import choose_scans
from alzflow.cohort.adni.people import participant_names, read_people
from alzflow.cohort.adni.schedule import Features, Schedule
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.adni.timeline import Key, Timeline
from alzflow.cohort.genotypes.files import genotype_files
from alzflow.cohort.index import Index
from alzflow.cohort.problems import Problems

SIMULATION_MARK = "ALZFLOW_SIMULATED.txt"
_DIAGNOSES = (catalogue.DXSUM, catalogue.ADNIMERGE)
_MEASUREMENTS = tuple(spec for spec in (*measures.SPECS, *csf.SPECS) if spec not in _DIAGNOSES)
_PEOPLE = (catalogue.PTDEMOG, catalogue.APOERES, catalogue.ARM, catalogue.REGISTRY)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """It would go through the tables' millions of cells again and again, and free none."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
def read_adni(
    settings: Mapping[str, Any], study: Path, problems: Problems, runs_freesurfer: bool = False
) -> Index:
    """Reads on past any problem, so that the caller can list them all."""
    download = walk(study, Path(settings["adni"]), problems)
    tables = Shelf(download.files, problems)
    # The user's own FreeSurfer results take the place of UCSF's tables.
    regional_tables = () if runs_freesurfer or settings.get("freesurfer") else ucsf.SPECS
    schedule = _schedule(tables, (*_MEASUREMENTS, *regional_tables), download, problems)
    notes = [needs.tables_read(tables), *download.notes, *_doubts(tables, schedule)]
    people = read_people(tables, schedule)
    fluid = csf.Csf(tables, schedule, settings.get("csf_source"), problems)
    visits = {key: replace(v, amyloid=fluid.amyloid(key)) for key, v in people.visits.items()}

    wanted = settings.get("field_strength")
    images = choose_scans(download, list(visits.values()), wanted, tables)
    selection = Selection(visits, notes)
    if settings.get("participants"):
        selection.by_list(study / settings["participants"], schedule.names, problems)
    selection.by_baseline("phase", settings.get("phases"))
    selection.by_baseline("amyloid", settings.get("amyloid") and [settings["amyloid"]])

    scanned = {(scan.participant, scan.month): scan.field_strength for scan in images.t1}
    strengths = {key: scanned.get((v.participant, v.month)) for key, v in selection.visits.items()}
    required = {key: wanted or strength for key, strength in strengths.items()}
    regional = ucsf.Regional()
    if regional_tables:
        version = settings.get("freesurfer_version")
        regional = ucsf.read_regional(tables, schedule, required, version, notes, problems)
    # A visit's intracranial volume comes from one tool, whichever measured more baselines.
    from_scans = sum((v.participant, 0) in scanned for v in selection.baselines.values())
    icv = regional.icv if sum(month == 0 for _, month in regional.icv) >= from_scans else {}
    for key, visit in selection.visits.items():
        # A follow-up scan that was not downloaded is no change of scanner.
        tabled = None if images.t1 and visit.month else regional.field_strengths.get(key)
        strength = strengths[key] or tabled
        selection.visits[key] = replace(visit, icv=icv.get(key), field_strength=strength)
    recorded = any(scanned.values()) or regional.any_field_strength
    selection.by_baseline("field_strength", wanted and [wanted], recorded)

    kept = dict(sorted(selection.visits.items(), key=lambda item: (item[1].participant, item[0])))
    blocks = measures.read_measures(tables, schedule)
    blocks["clinical"] = people.clinical | blocks["clinical"]
    assay, markers = fluid.block(kept, notes)
    blocks |= {"csf": markers, "apoe": people.apoe, **regional.blocks}
    versions = dict.fromkeys(regional.blocks, f"FreeSurfer {regional.version}, Desikan regions")
    filtered = {exclusion.participant for exclusion in selection.exclusions}
    exclusions = [
        exclusion
        for exclusion in (*schedule.exclusions, *images.exclusions)
        if exclusion.participant not in filtered or exclusion.item == "visit"
    ]
    return Index(
        list(kept.values()),
        [scan for scan in images.t1 if scan.participant not in filtered],
        {name: block for name, found in blocks.items() if (block := _in_order(found, kept))},
        exclusions + selection.exclusions,
        [*notes, *tables.notes, *images.notes, *needs.tables_lacking(tables)],
        pet=[scan for scan in images.pet if scan.participant not in filtered],
        genotypes=genotype_files(download.files, study),
        simulated=any(file.name == SIMULATION_MARK for file in download.files),
        measured_with={"csf": assay, **versions},
    )


def _schedule(
    tables: Shelf, measured: Collection[catalogue.TableSpec], download: Download, problems: Problems
) -> Schedule:
    def read(specs: Collection[catalogue.TableSpec]) -> list[Frame]:
        return [frame for spec in specs if (frame := tables.read(spec))]

    diagnoses, measurements = read(_DIAGNOSES), read(measured)
    frames = [*read([catalogue.ROSTER]), *diagnoses, *read(_PEOPLE), *measurements]
    names = participant_names(frames, download.participants)
    timeline = Timeline(tables.read(catalogue.REGISTRY), diagnoses)
    schedule = Schedule(timeline, diagnoses, measurements, names)

    listed = {names[rid] for frame in diagnoses for rid in frame.rids if rid}
    if not any(spec.names[0] in tables.found for spec in _DIAGNOSES):
        held = f"{len(download.series)} images, but " if download.series else ""
        problems.add(
            f"it holds {held}no table of diagnoses",
            f"Download {needs.ESSENTIAL} from ADNI's study files, and put them anywhere in this "
            "folder under the names that they came with.",
        )
    elif listed and download.series and listed.isdisjoint(download.participants):
        problems.add(
            f"the images (such as {min(download.participants)}) and the tables of diagnoses "
            f"(such as {min(listed)}) have nobody in common",
            "Download the tables again: they may be older than the images, or be an extract.",
        )
    return schedule


def _doubts(tables: Shelf, schedule: Schedule) -> list[str]:
    notes = []
    if unnamed := {rid for rid, _ in schedule.visits if schedule.names[rid].isdigit()}:
        notes.append(f"{len(unnamed)} participants go by their RID. Add ROSTER for their PTIDs.")
    if frame := tables.read(catalogue.DXSUM):
        causes = Counter(frame.text("DXDDUE"))
        if causes["2"]:
            notes.append(
                f"AD means dementia of any cause. {causes['2']} rows of {frame.name} put it down "
                "to another cause (DXDDUE is 2)."
            )
    return notes


def _in_order(features: Features, visits: Collection[Key]) -> dict[str, list[float | None]]:
    """The features that some visit has."""
    return {
        name: list(map(values.get, visits))
        for name, values in features.items()
        if any(key in visits for key in values)
    }
