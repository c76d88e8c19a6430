"""A cohort as its source describes it, before any image is opened.

The Snakefile and every scan's job load this, so it imports no reader and nothing heavy.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from alzflow.errors import InputError
from alzflow.files import read_json, write_text

FORMAT = 1
# The diagnosis of a visit that has none, and that `cohort.undiagnosed` keeps.
UNDIAGNOSED = "(none)"


@dataclass(frozen=True)
class Visit:
    participant: str
    month: int
    diagnosis: str
    age: float | None = None
    sex: str | None = None
    education: float | None = None
    handedness: str | None = None
    icv: float | None = None
    site: str | None = None
    # The rest come from ADNI alone. `group` is the participant's at enrolment, such as EMCI.
    date: str | None = None
    phase: str | None = None
    group: str | None = None
    field_strength: float | None = None
    amyloid: str | None = None


class SeriesEntry(TypedDict):
    image: str
    description: str
    date: str
    folders: list[str]
    lacks_axes: bool


@dataclass(frozen=True)
class Scan:
    """One visit's images of one modality, best first, as paths from the study folder."""

    participant: str
    month: int
    modality: str
    label: str
    candidates: list[str]
    field_strength: float | None = None
    # From ADNI, what each candidate is and all the folders that hold its files.
    series: list[SeriesEntry] = field(default_factory=list)
    # From the settings, and only if some candidate is an Analyze image without an orientation.
    analyze_axes: str | None = None

    @property
    def key(self) -> tuple[str, int]:
        return self.participant, self.month

    @property
    def session(self) -> str:
        return f"M{self.month:03d}"

    @property
    def stem(self) -> str:
        return f"sub-{self.label}_ses-{self.session}"

    def prefix(self, results: Path) -> Path:
        """What the names of all the scan's derivatives start with."""
        visit = results / "derivatives" / f"sub-{self.label}" / f"ses-{self.session}"
        return visit / ("pet" if self.modality == "pet" else "anat") / self.stem


@dataclass(frozen=True)
class Exclusion:
    """Something left out: a whole `visit`, its scan (`t1`, `pet`), or one candidate of several.

    `reason` may name people and files. `cause` is a fixed phrase, fit for the shared report.
    """

    participant: str
    month: int | None
    stage: str
    item: str
    reason: str
    cause: str
    diagnosis: str | None


@dataclass(frozen=True)
class Index:
    visits: list[Visit]
    scans: list[Scan]
    # block -> feature -> one value for each of `visits`
    blocks: dict[str, dict[str, list[float | None]]] = field(default_factory=dict)
    exclusions: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # `scans` are the T1 scans alone.
    pet: list[Scan] = field(default_factory=list)
    genotypes: list[str] = field(default_factory=list)
    simulated: bool = False
    # The participants who are in those files.
    genotyped: list[str] = field(default_factory=list)
    # By block, the assay or the FreeSurfer version, where the source tells it.
    measured_with: dict[str, str] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        records = {
            name: [vars(record) for record in getattr(self, name)]
            for name in ("visits", "scans", "exclusions", "pet")
        }
        # A whole ADNI download has millions of values, which Python indents slowly.
        content = {"format": FORMAT, **vars(self), **records}
        write_text(path, json.dumps(content, ensure_ascii=False, allow_nan=False))

    @classmethod
    def load(cls, path: Path) -> "Index":
        stored = read_json(path)
        if stored["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer alzflow. Upgrade alzflow.")
        return cls(
            visits=[Visit(**visit) for visit in stored["visits"]],
            scans=[Scan(**scan) for scan in stored["scans"]],
            blocks=stored["blocks"],
            exclusions=[Exclusion(**exclusion) for exclusion in stored["exclusions"]],
            notes=stored["notes"],
            pet=[Scan(**scan) for scan in stored.get("pet", [])],
            genotypes=stored.get("genotypes", []),
            simulated=stored.get("simulated", False),
            genotyped=stored.get("genotyped", []),
            measured_with=stored.get("measured_with", {}),
        )
