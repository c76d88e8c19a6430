"""Which images each visit has, with ADNI's repeats, copies, strays and faults."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import Any

from alzflow.simulate.measures import Record
from alzflow.simulate.schedule import LATE_PHASES, Slot

MISSING_SLICE, DOUBLED_SLICE, MOTION = "missing slice", "doubled slice", "motion"
# What befalls the baseline T1 of each person in turn.
_T1_STORIES = (
    *("processed", MISSING_SLICE, "dicom", "nifti", "processed", "dicom", MOTION),
    *("nifti", "processed", "dicom", DOUBLED_SLICE, "nifti", "processed"),
)
RAW_FDG = "ADNI Brain PET: Raw FDG"
AVERAGED = "Co-registered, Averaged"
UNIFORM = "Coreg, Avg, Std Img and Vox Siz, Uniform Resolution"
# Each person in turn has these forms of one PET scan.
_PET_STORIES = (
    ((RAW_FDG, "dicom"),),
    ((AVERAGED, "nifti"), (UNIFORM, "nifti")),
    (("Dy1 [F-18]FDG 4i 16s", "nifti"),),
    ((AVERAGED, "dicom"),),
    ((UNIFORM, "nifti"),),
    ((AVERAGED, "nifti"),),
    ((RAW_FDG, "nifti"), ("Co-registered Dynamic", "nifti"), (AVERAGED, "nifti")),
)
NO_PET_EVERY = 19
MAKERS = ("SIEMENS", "GE MEDICAL SYSTEMS", "Philips Medical Systems")


@dataclass(frozen=True)
class Series:
    """One image of the archive. Processed copies share the `series_id` of their original."""

    record: Record
    # t1, fdg, or what must be left out: localiser, calibration, amyloid
    content: str
    description: str
    form: str
    taken: datetime
    slot: Slot
    series_id: int
    image_id: int
    field_strength: float | None = None
    processed: bool = False
    fault: str | None = None
    # Whether it comes from the acquisition that a careful reader would use for its visit.
    best: bool = False

    @property
    def modality(self) -> str:
        return "PT" if self.content in ("fdg", "amyloid") else "MR"

    @property
    def maker(self) -> str:
        return MAKERS[self.record.person.site % len(MAKERS)]

    @property
    def accelerated(self) -> bool:
        return any(word in self.description for word in ("Accelerated", "GRAPPA", "SENSE"))

    @property
    def study_id(self) -> int:
        return self.series_id // 100


def plan_series(record: Record) -> list[Series]:
    person, visit = record.person, record.visit
    day = person.mri_day(visit)
    first_id = 1_000_000 + person.number * 2000 + visit.month // 6 * 100
    scan = Series(
        record,
        "t1",
        "",
        "dicom",
        datetime.combine(day, time(9, 30, 12)),
        visit.slot if visit.month else person.plan.screening_mri,
        series_id=first_id + 10,
        image_id=0,
        field_strength=3.0 if visit.slot.phase in LATE_PHASES else person.plan.field_strength,
        best=True,
    )
    scan = replace(scan, description=_t1_names(scan)[0])
    planned = [*_baseline_mri(scan), *_pet(scan)] if visit.month == 0 else [_follow_up(scan)]
    return [replace(one, image_id=5_000_000 + first_id + n) for n, one in enumerate(planned)]


def _later(scan: Series, steps: int, description: str, **changes: Any) -> Series:
    """Another acquisition of the same session."""
    taken = scan.taken + timedelta(minutes=9 * steps)
    moved = replace(scan, series_id=scan.series_id + steps, taken=taken, best=False)
    return replace(moved, description=description, **changes)


def _t1_names(scan: Series) -> tuple[str, str]:
    """The descriptions of a session's first and second T1."""
    on_ge = scan.maker.startswith("GE")
    if scan.slot.phase in LATE_PHASES:
        name = "Accelerated Sagittal " + ("IR-FSPGR" if on_ge else "MPRAGE")
        return name, name
    if scan.record.person.phase == "ADNI1":
        return ("MP-RAGE", "MP-RAGE REPEAT") if on_ge else ("MPRAGE", "MPRAGE Repeat")
    if on_ge:
        return "Sag IR-SPGR", "Accelerated Sag IR-FSPGR"
    return "MPRAGE", "MPRAGE GRAPPA2" if scan.maker == "SIEMENS" else "MPRAGE SENSE2"


def _processed(scan: Series) -> list[Series]:
    philips = scan.maker.startswith("Philips")
    if scan.record.person.phase == "ADNI1":
        corrected = "MPR; ; N3" if philips else "MPR; GradWarp; B1 Correction; N3"
        names = [corrected, f"{corrected}; Scaled"]
    else:
        names = ["MT1; N3m" if philips else "MT1; GradWarp; N3m"]
    return [replace(scan, description=name, form="nifti", processed=True) for name in names]


def _baseline_mri(scan: Series) -> Iterator[Series]:
    person = scan.record.person
    story = _T1_STORIES[person.number % len(_T1_STORIES)]
    late = person.phase in LATE_PHASES
    yield _later(scan, -2, "3 Plane Localizer", content="localiser")
    calibration = "B1-Calibration Body" if person.phase == "ADNI1" else "Field Mapping"
    yield _later(scan, -1, calibration, content="calibration", form="nifti")

    fault = story if story in (MISSING_SLICE, DOUBLED_SLICE, MOTION) else None
    scan = replace(scan, form="nifti" if story == "nifti" else "dicom")
    yield replace(scan, fault=fault, best=not fault)
    if fault or not late:
        yield _later(scan, 1, _t1_names(scan)[1], best=bool(fault))
    if story == "processed" and not late:
        yield from _processed(scan)
    if late and scan.maker == "SIEMENS":
        yield _later(scan, -3, f"{scan.description}_ND", form="nifti")
    if person.phase == "ADNI1" and person.rid % 4 == 0:
        visit = scan.record.visit
        at_3t = _later(scan, 5, "MPRAGE", form="nifti", field_strength=3.0, slot=visit.slot)
        yield replace(at_3t, taken=datetime.combine(visit.day, scan.taken.time()))


def _follow_up(scan: Series) -> Series:
    return replace(scan, form="nifti") if scan.slot.phase in LATE_PHASES else _processed(scan)[0]


def _pet(mri: Series) -> Iterator[Series]:
    person, visit = mri.record.person, mri.record.visit
    if person.phase == "ADNI4" or person.number % NO_PET_EVERY == NO_PET_EVERY - 1:
        return
    taken = datetime.combine(visit.day + timedelta(5), time(13, 5, 40))
    scan = replace(mri, content="fdg", taken=taken, slot=visit.slot, field_strength=None)
    scan = replace(scan, series_id=mri.series_id + 20)
    for description, form in _PET_STORIES[person.number % len(_PET_STORIES)]:
        processed = description.startswith("Co")
        yield replace(scan, description=description, form=form, processed=processed)
    if person.phase != "ADNI1" and person.number % 5 == 0:
        yield _later(scan, 5, f"AV45 {UNIFORM}", content="amyloid", form="nifti", processed=True)
