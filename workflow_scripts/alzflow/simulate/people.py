"""Who is enrolled, when they come, and how their disease runs."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from alzflow.simulate.options import Options
from alzflow.simulate.schedule import LATE_PHASES, PHASES, Phase, Slot

YEAR_DAYS = 365.25
ENROLMENT_DAYS = 180
MISSED_VISITS = 0.08
DROPOUTS = 0.12
DEMENTIA_FOLLOWED_MONTHS = 24


class Course(NamedTuple):
    """The burden at baseline and its yearly rise, and the diagnosis from `changes_at` on."""

    group: str
    burden: float
    rise: float
    later: str | None = None
    changes_at: int = 0


_CN, _AD = Course("CN", 0, 0), Course("AD", 1, 0.18)
_EMCI, _LMCI = Course("EMCI", 0.2, 0.02), Course("LMCI", 0.35, 0.03)
# Dealt out in turn, so that even a small cohort has every group and every kind of change.
COURSES = (
    *(_CN, _AD, Course("LMCI", 0.7, 0.2, "AD", 24), _EMCI),
    *(_CN, _AD, _LMCI, Course("EMCI", 0.1, 0, "CN", 12)),
    *(Course("SMC", 0, 0), _AD, Course("LMCI", 0.75, 0.2, "AD", 12), _EMCI),
    *(_CN, _AD, Course("LMCI", 0.65, 0.18, "AD", 24), _LMCI),
    *(Course("CN", 0.1, 0.08, "MCI", 36), _AD, Course("EMCI", 0.55, 0.16, "AD", 36), _LMCI),
    *(_CN, _AD, Course("LMCI", 0.7, 0.2, "AD", 24), _EMCI),
)
DIAGNOSES = {"CN": "CN", "SMC": "CN", "EMCI": "MCI", "LMCI": "MCI", "MCI": "MCI", "AD": "AD"}
# Also dealt out in turn, within each group. ADNI1 enrolled no EMCI or SMC.
_USUAL_PHASES = ("ADNI2", "ADNI1", "ADNI3", "ADNI2", "ADNI1", "ADNI4", "ADNI2", "ADNI2", "ADNI2")
_PHASES_OF = {"EMCI": ("ADNI2", "ADNIGO", "ADNI2", "ADNI2"), "SMC": ("ADNI2",)}


@dataclass(frozen=True)
class Visit:
    slot: Slot
    day: date
    diagnosis: str
    age: float
    burden: float

    @property
    def month(self) -> int:
        return self.slot.month

    @property
    def month_code(self) -> str:
        """Its VISCODE2."""
        return f"m{self.month:02d}" if self.month else "bl"


@dataclass(frozen=True)
class Person:
    seed: int
    number: int
    rid: int
    site: int
    phase: str
    group: str
    sex: str
    birth: date
    education: int
    handedness: str
    icv_ml: float
    screened: date
    visits: list[Visit] = field(default_factory=list)
    missed: list[Slot] = field(default_factory=list)

    @property
    def ptid(self) -> str:
        return f"{self.site:03d}_S_{self.rid:04d}"

    @property
    def plan(self) -> Phase:
        return PHASES[self.phase]

    @property
    def baseline(self) -> Visit:
        return self.visits[0]

    @property
    def header_name(self) -> str:
        """Stands where a careless site would leave a name in an image's header."""
        return f"SIMNAME{self.rid:05d}"

    def age_on(self, day: date) -> float:
        return (day - self.birth).days / YEAR_DAYS

    def mri_day(self, visit: Visit) -> date:
        return (visit.day if visit.month else self.screened) + timedelta(3)

    def random(self, *purpose: object) -> np.random.Generator:
        return stream(self.seed, self.number, *purpose)


def stream(seed: int, *purpose: object) -> np.random.Generator:
    """Each purpose has its own numbers, so that one option does not reshuffle everything else."""
    return np.random.default_rng([seed, *(zlib.crc32(str(part).encode()) for part in purpose)])


def enrol(options: Options) -> list[Person]:
    in_group: Counter[str] = Counter()
    in_phase: Counter[str] = Counter()
    people = []
    for number in range(options.people):
        course = COURSES[number % len(COURSES)]
        phases = _PHASES_OF.get(course.group, _USUAL_PHASES)
        phase = phases[in_group[course.group] % len(phases)]
        if options.old and phase == "ADNI4":
            phase = "ADNI3"
        rid = PHASES[phase].first_rid + in_phase[phase]
        # Alternating keeps head size from telling small groups apart by chance.
        male = in_group[course.group] % 2 == 0
        in_group[course.group] += 1
        in_phase[phase] += 1
        people.append(_person(options, number, rid, phase, course, male))
    return people


def _person(
    options: Options, number: int, rid: int, phase: str, course: Course, male: bool
) -> Person:
    random = stream(options.seed, number, "person")
    start = PHASES[phase].opens + timedelta(int(random.integers(ENROLMENT_DAYS)))
    age = float(np.clip(random.normal(74, 6.5), 56, 90))
    unsplit = phase in LATE_PHASES and course.group == "LMCI"
    person = Person(
        seed=options.seed,
        number=number,
        rid=rid,
        site=int(random.integers(990, 996)),
        phase=phase,
        group="MCI" if unsplit else course.group,
        sex="M" if male else "F",
        birth=start - timedelta(round(age * YEAR_DAYS)),
        education=int(np.clip(round(random.normal(16, 2.7)), 6, 20)),
        handedness="L" if random.random() < 0.1 else "R",
        icv_ml=round(float(np.clip(random.normal(1600 if male else 1450, 90), 1250, 1800)), 1),
        screened=start - timedelta(int(random.integers(14, 42))),
    )
    person.visits.extend(_visits(person, course, start, options.effect))
    held = [visit.slot for visit in person.visits]
    person.missed.extend(
        slot for slot in person.plan.visits if slot not in held and slot.month < held[-1].month
    )
    return person


def _visits(person: Person, course: Course, start: date, effect: float) -> Iterator[Visit]:
    random = person.random("visits")
    burden = course.burden + random.normal(0, 0.12)
    rise = course.rise * random.lognormal(0, 0.3)
    last_month = random.choice([0, 6, 12, 24]) if random.random() < DROPOUTS else np.inf
    if course.group == "AD":
        last_month = min(last_month, DEMENTIA_FOLLOWED_MONTHS)
    for slot in person.plan.visits:
        late_days = int(random.integers(-15, 30)) if slot.month else 0
        if slot.month and (random.random() < MISSED_VISITS or slot.month > last_month):
            continue
        years = slot.month / 12
        day = start + timedelta(round(years * YEAR_DAYS) + late_days)
        later = course.later if slot.month >= course.changes_at else None
        diagnosis = later or DIAGNOSES[course.group]
        yield Visit(slot, day, diagnosis, person.age_on(day), effect * (burden + rise * years))
