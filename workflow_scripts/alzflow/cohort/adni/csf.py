"""Cerebrospinal fluid markers, from one assay only, and amyloid status."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from statistics import median

from alzflow.cohort.adni.catalogue import ADNIMERGE, TableSpec, per_visit
from alzflow.cohort.adni.frame import Frame
from alzflow.cohort.adni.schedule import Features, Schedule
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.adni.timeline import Key, coverage
from alzflow.cohort.problems import Problems

MARKERS = {"abeta42": "ABETA42|ABETA142|ABETA", "tau": "TAU|TTAU", "ptau": "PTAU|PTAU181P"}
_FLAG = re.compile(r"\b(abeta42|tau|ptau) *([<>]) *[0-9]")
_ACROSS_BATCHES = "median"

Samples = dict[Key, dict[str, float]]


@dataclass(frozen=True)
class Assay:
    """All values are in pg/mL. A visit's sample comes from the first table that has it."""

    name: str
    tables: tuple[TableSpec, ...]
    amyloid_positive_below: float
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    # Whether the first table was rescaled, so that the others cannot be added to it.
    rescaled: bool = False


def _table(name: str, confirmed: bool = True) -> TableSpec:
    required = (MARKERS["abeta42"], MARKERS["tau"]) if confirmed else ()
    return per_visit((name,), required, (*MARKERS.values(), "BATCH", "COMMENT"))


ASSAYS = (
    Assay(
        "Elecsys",
        (
            _table("UPENNBIOMK_ROCHE_ELECSYS"),
            _table("UPENNBIOMK9"),
            _table("UPENNBIOMK10", confirmed=False),
            _table("UPENNBIOMK12", confirmed=False),
            ADNIMERGE,
        ),
        980,
        {"abeta42": (200, 1700), "tau": (80, 1300), "ptau": (8, 120)},
    ),
    Assay(
        "AlzBio3",
        tuple(_table(f"UPENNBIOMK{batch}") for batch in ("_MASTER", "", *range(2, 9))),
        192,
        rescaled=True,
    ),
)
SPECS = tuple(spec for assay in ASSAYS for spec in assay.tables)


class Csf:
    """`asked` is the setting: an assay, one table, or None."""

    def __init__(
        self, tables: Shelf, schedule: Schedule, asked: str | None, problems: Problems
    ) -> None:
        self._samples: dict[str, Samples] = {}
        at_hand = []
        for assay in ASSAYS:
            frames = {spec.names[0]: frame for spec in assay.tables if (frame := tables.read(spec))}
            at_hand += [assay.name, *frames] if frames else []
            if asked and asked.upper() != assay.name.upper():
                frames = {name: frame for name, frame in frames.items() if name == asked.upper()}
            elif assay.rescaled and (first := assay.tables[0].names[0]) in frames:
                frames = {first: frames[first]}
            samples: Samples = {}
            for frame in frames.values():
                samples = _samples(frame, assay, schedule) | samples
            if samples:
                self._samples[assay.name] = samples
        if asked and not self._samples:
            problems.add(
                f"`cohort.csf_source` is {asked}, of which the download has no sample",
                f"Download that table, or choose from: {', '.join(at_hand) or 'nothing so far'}.",
            )

    def amyloid(self, key: Key) -> str | None:
        """Unlike the values, the status means the same under either assay."""
        for assay in ASSAYS:
            value = self._samples.get(assay.name, {}).get(key, {}).get("abeta42")
            if value is not None:
                return "positive" if value < assay.amyloid_positive_below else "negative"
        return None

    def block(self, cohort: Collection[Key], notes: list[str]) -> tuple[str, Features]:
        """The assay that the most people in the cohort have at baseline, and its markers."""
        counts = {name: coverage(samples, cohort) for name, samples in self._samples.items()}
        if not counts:
            return "", {}
        chosen = max(counts, key=lambda name: counts[name])
        note = f"CSF is from the {chosen} assay ({counts.pop(chosen)[0]} people at baseline)."
        for other, (people, _) in counts.items():
            note += f" {other} ({people}) is on another scale; `cohort.csf_source` can choose it."
        notes.append(note)
        samples = self._samples[chosen]
        return chosen, {
            marker: {key: sample[marker] for key, sample in samples.items() if marker in sample}
            for marker in MARKERS
        }


def _samples(frame: Frame, assay: Assay, schedule: Schedule) -> Samples:
    values = {marker: _within_limits(frame, marker, assay) for marker in MARKERS}
    batches = frame.words("BATCH")
    samples = {}
    for key, rows in schedule.rows(frame).items():
        summary = [row for row in rows if batches[row] == _ACROSS_BATCHES]
        sample = {
            marker: median(known)
            for marker, column in values.items()
            if (known := [value for row in summary or rows if (value := column[row]) is not None])
        }
        if sample:
            samples[key] = sample
    return samples


def _within_limits(frame: Frame, marker: str, assay: Assay) -> list[float | None]:
    """Some tables give a value beyond the assay's range as text, some as a comment, and some
    extrapolate it. All of them become the limit."""
    values = frame.results(MARKERS[marker])
    if marker not in assay.limits:
        return values
    low, high = assay.limits[marker]
    for row, comment in enumerate(frame.words("COMMENT")):
        if sign := dict(_FLAG.findall(comment)).get(marker):
            values[row] = low if sign == "<" else high
    return [None if value is None else float(min(max(value, low), high)) for value in values]
