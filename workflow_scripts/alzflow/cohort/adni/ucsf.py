"""Regional thickness and volume from ADNI's tables, of one FreeSurfer version only."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date

from alzflow.cohort.adni import ucsf_catalogue
from alzflow.cohort.adni.catalogue import enrolment_phase
from alzflow.cohort.adni.frame import Frame
from alzflow.cohort.adni.schedule import Features, Schedule
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.adni.timeline import Key, coverage
from alzflow.cohort.adni.ucsf_catalogue import MERGED_TABLE, OVERALL, UCSF_TABLES, UcsfTable
from alzflow.cohort.problems import Problems
from alzflow.cohort.regions import THICKNESS, VOLUME

SPECS = tuple(table.spec for table in UCSF_TABLES)
_UNRATED = 1
_CUBIC_MM_IN_A_ML = 1000


@dataclass(frozen=True)
class Run:
    """One row of a table: FreeSurfer's result on one scan."""

    frame: Frame
    row: int
    version: str
    field_strength: float | None
    overall: int
    measured: bool
    # Lower is better.
    rank: tuple


@dataclass(frozen=True)
class Regional:
    blocks: dict[str, Features] = field(default_factory=dict)
    icv: dict[Key, float] = field(default_factory=dict)
    field_strengths: dict[Key, float] = field(default_factory=dict)
    # Whether any row has one, be it the one asked for or not.
    any_field_strength: bool = False
    version: str | None = None


def read_regional(
    tables: Shelf,
    schedule: Schedule,
    cohort: Mapping[Key, float | None],
    asked: str | None,
    notes: list[str],
    problems: Problems,
) -> Regional:
    """`cohort` gives the field strength that each visit's measures must have, if any."""
    merged = _runs(tables, schedule, [MERGED_TABLE], cohort)
    source = _runs(tables, schedule, UCSF_TABLES, cohort)
    best: dict[str, dict[Key, Run]] = defaultdict(dict)
    for key, runs in (source or merged).items():
        for run in runs:
            if _objection(run, cohort[key]) is None and run.measured:
                best[run.version].setdefault(key, run)
    version = _choose_version(best, cohort, asked, notes, problems)
    chosen = best.get(version or "", {})

    strengths: dict[Key, float] = {}
    for key in cohort:
        runs = [*source.get(key, []), *merged.get(key, [])]
        for run in [chosen[key]] if key in chosen and chosen[key].field_strength else runs:
            if run.field_strength and cohort[key] in (None, run.field_strength):
                strengths.setdefault(key, run.field_strength)
    for key, runs in (source or merged).items():
        if key not in chosen and (lost := next((run for run in runs if run.measured), None)):
            cause = _objection(lost, cohort[key]) or "Another FreeSurfer version"
            reason = f"{lost.frame.place(lost.row)}: {cause[0].lower()}{cause[1:]}"
            schedule.leave_out(key, "freesurfer", cause, reason)

    rows: dict[Frame, list[tuple[Key, int, int]]] = defaultdict(list)
    for key, run in chosen.items():
        rows[run.frame].append((key, run.row, run.overall))
    icv = _feature(rows, ucsf_catalogue.ICV, None)
    if source:
        blocks = {
            block: {name: _feature(rows, *ucsf_catalogue.REGIONS[name]) for name in names}
            for block, names in (("thickness", THICKNESS), ("volume", VOLUME))
        }
    else:
        names = ucsf_catalogue.MERGED_VOLUMES
        blocks = {"volume": {name: _feature(rows, name, None) for name in names}}
    recorded = any(
        run.field_strength for own in (*source.values(), *merged.values()) for run in own
    )
    in_ml = {key: volume / _CUBIC_MM_IN_A_ML for key, volume in icv.items()}
    return Regional(blocks, in_ml, strengths, recorded, version)


def _objection(run: Run, field_strength: float | None) -> str | None:
    if run.overall == OVERALL["fail"]:
        return "Failed UCSF's quality control"
    if field_strength and run.field_strength not in (None, field_strength):
        return "Measured at another field strength than the visit's"
    return None


def _runs(
    tables: Shelf, schedule: Schedule, described: Collection[UcsfTable], cohort: Collection[Key]
) -> dict[Key, list[Run]]:
    """Each visit's runs, best first."""
    runs: dict[Key, list[Run]] = defaultdict(list)
    for table in described:
        if frame := tables.read(table.spec):
            every = _table_runs(frame, table)
            for key, rows in schedule.rows(frame).items():
                if key in cohort:
                    runs[key] += [every[row] for row in rows]
    for (rid, _), own in runs.items():
        usual = 1.5 if enrolment_phase(rid) == "ADNI1" else 3.0
        own.sort(key=lambda run: (run.field_strength != usual, run.rank))
    return runs


def _table_runs(frame: Frame, table: UcsfTable) -> list[Run]:
    # A rating that we do not know is no pass.
    overall = [
        OVERALL["fail"] if word and code is None else code
        for word, code in zip(
            frame.words("OVERALLQC"), frame.codes("OVERALLQC", OVERALL), strict=True
        )
    ]
    failures = zip(*(_failed(frame, rating) for rating in ucsf_catalogue.RATINGS), strict=True)
    strengths = frame.parsed(ucsf_catalogue.FIELD_STRENGTH, _field_strength, "1.5 or 3 tesla")
    kinds, run_days = frame.words("IMAGETYPE"), frame.dates("RUNDATE", month_first=True)
    versions = _versions(frame, table)
    volumes = frame.text("|".join(ucsf_catalogue.MERGED_VOLUMES))
    runs = []
    for row, failed in enumerate(failures):
        rating = _UNRATED if (given := overall[row]) is None else given
        accelerated = kinds[row].startswith("accel")
        rank = rating, sum(failed), not accelerated, -(run_days[row] or date.min).toordinal()
        measured = table is not MERGED_TABLE or volumes[row] is not None
        strength = strengths[row] or table.field_strength
        runs.append(Run(frame, row, versions[row], strength, rating, measured, rank))
    return runs


def _versions(frame: Frame, table: UcsfTable) -> list[str]:
    texts = frame.text(ucsf_catalogue.VERSION)
    found = {text: re.search("[0-9]+([.,][0-9]+)*", text or "") for text in set(texts)}
    numbers = {text: m[0].replace(",", ".").removesuffix(".0") for text, m in found.items() if m}
    if table is MERGED_TABLE:
        # The version changed with the phase, and within one phase with the field strength.
        kinds = zip(frame.phases, frame.words(ucsf_catalogue.FIELD_STRENGTH), strict=True)
        unnamed = [f"unknown ({phase or 'any phase'} {strength})" for phase, strength in kinds]
    else:
        counts = Counter(numbers[text] for text in texts if text in numbers)
        unnamed = [next(iter(counts)) if len(counts) == 1 else table.version] * len(frame)
    return [numbers.get(text, other) for text, other in zip(texts, unnamed, strict=True)]


def _field_strength(text: str) -> float | None:
    match = re.match("(1[.,]5|3|2[.,][89])[0-9.,]* *(t|$)", text.lower())
    return None if not match else 1.5 if match[1].startswith("1") else 3.0


def _failed(frame: Frame, rating: str) -> list[bool]:
    return [word == "fail" for word in frame.words(rating)]


def _choose_version(
    best: Mapping[str, Collection[Key]],
    cohort: Collection[Key],
    asked: str | None,
    notes: list[str],
    problems: Problems,
) -> str | None:
    counts = {version: coverage(best[version], cohort) for version in sorted(best, reverse=True)}
    start = f"{asked}.".replace(".0.", ".")
    allowed = [version for version in counts if not asked or f"{version}.".startswith(start)]
    if not allowed:
        if asked:
            problems.add(
                f"`cohort.freesurfer_version` is {asked}, and nobody in the cohort has it",
                f"Download its table, or choose from: {', '.join(counts) or 'nothing so far'}.",
            )
        return None
    chosen = max(allowed, key=lambda version: counts[version])
    note = f"ADNI's FreeSurfer measures are of version {chosen} ({counts.pop(chosen)[0]} people"
    note += " at baseline)."
    if counts:
        others = ", ".join(f"{version} ({people})" for version, (people, _) in counts.items())
        note += f" Versions are never mixed; `cohort.freesurfer_version` can choose {others}."
    notes.append(note)
    return chosen


def _feature(
    chosen: Mapping[Frame, list[tuple[Key, int, int]]], column: str, rating: str | None
) -> dict[Key, float]:
    worst = OVERALL["hippocampus only" if not rating or "HIPQC" in rating else "partial"]
    feature = {}
    for frame, runs in chosen.items():
        values, verdicts = frame.numbers(column), frame.words(rating or "OVERALLQC")
        for key, row, overall in runs:
            if (value := values[row]) is not None and verdicts[row] != "fail" and overall <= worst:
                feature[key] = value
    return feature
