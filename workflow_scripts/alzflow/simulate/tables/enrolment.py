"""The tables of who took part, when they came, and what they were diagnosed with."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from alzflow.simulate.measures import apoe
from alzflow.simulate.people import Person, Visit
from alzflow.simulate.schedule import LATE_PHASES, PHASES
from alzflow.simulate.tables.rows import Occasion, Row, Tables, at_screening, form

FAILED_SCREENING_RID = 1999
_CODES = {"CN": 1, "MCI": 2, "AD": 3}
_CHANGES = {
    **{(diagnosis, diagnosis): code for diagnosis, code in _CODES.items()},
    **{("CN", "MCI"): 4, ("MCI", "AD"): 5, ("MCI", "CN"): 7},
}
_ARMS = {"CN": 1, "LMCI": 2, "AD": 3, "EMCI": 10, "SMC": 11}
# ADNI1 gave its PET and 3 T arms codes of their own.
_ARM_OFFSETS = (6, 3, 0, 3)
_NOT_DONE = {"ADNIGO": 3, "ADNI2": 3, "ADNI3": 4, "ADNI4": 4}


def failed_screening(model: Person) -> Occasion:
    """Somebody who has rows in the tables and was never enrolled."""
    plan = PHASES["ADNI1"]
    person = replace(model, rid=FAILED_SCREENING_RID, phase="ADNI1", screened=plan.opens)
    return Occasion(person, plan.screening._replace(code="f"), "f", plan.opens)


def enrolment_tables(people: Sequence[Person], old: bool) -> Tables:
    failed = failed_screening(people[0])
    screenings = [*map(at_screening, people), failed]
    yield "ROSTER", [row for person in people for row in _roster(person, old)]
    yield "REGISTRY", [row for person in people for row in _registry(person, old)]
    yield (
        "DXSUM_PDXCONV_ADNIALL" if old else "DXSUM",
        [
            *(row for person in people for row in _diagnoses(person, old)),
            _diagnosis(failed, "MCI", "MCI", old),
        ],
    )
    yield "PTDEMOG", [row for screening in screenings for row in _demographics(screening, old)]
    yield "APOERES", [_apoe(person, old) for person in people]
    yield "ARM", [_arm(person, old) for person in people if person.phase not in LATE_PHASES]


def _held(person: Person, visit: Visit) -> Occasion:
    return Occasion(person, visit.slot, visit.month_code, visit.day)


def _roster(person: Person, old: bool) -> Iterator[Row]:
    for phase in dict.fromkeys(visit.slot.phase for visit in person.visits):
        yield {
            "Phase" if old else "PHASE": phase,
            "ID": None,
            "RID": person.rid,
            "PTID": person.ptid,
        }


def _registry(person: Person, old: bool) -> Iterator[Row]:
    def row(occasion: Occasion, held: bool) -> Row:
        phase = occasion.slot.phase
        first = phase == "ADNI1"
        fields = {
            "RGCONDCT": int(held) if first else None,
            "PTSTATUS": 1,
            "VISTYPE": None if first else 1 if held else _NOT_DONE[phase],
        }
        return form(occasion, old, fields, "EXAMDATE") | ({} if held else {"EXAMDATE": ""})

    yield row(at_screening(person), True)
    for visit in person.visits:
        yield row(_held(person, visit), True)
    for slot in person.missed:
        due = person.baseline.day + timedelta(slot.month * 30)
        yield row(Occasion(person, slot, f"m{slot.month:02d}", due), False)
    if person.number % 8 == 1:
        unscheduled = person.baseline.slot._replace(code="uns1")
        yield row(Occasion(person, unscheduled, "uns1", person.baseline.day + timedelta(100)), True)


def _diagnoses(person: Person, old: bool) -> Iterator[Row]:
    before = person.baseline.diagnosis
    yield _diagnosis(at_screening(person), before, before, old)
    for visit in person.visits:
        row = _diagnosis(_held(person, visit), before, visit.diagnosis, old)
        # A form is sometimes entered twice.
        yield from [row] * (2 if (person.number + visit.month) % 23 == 0 else 1)
        before = visit.diagnosis


def _diagnosis(occasion: Occasion, before: str, now: str, old: bool) -> Row:
    phase, code = occasion.slot.phase, _CODES[now]
    fields: Row = {"DIAGNOSIS": code}
    if old:
        fields = dict.fromkeys(("DXCHANGE", "DXCURREN", "DXCONV", "DIAGNOSIS"), "")
        if phase == "ADNI1":
            direction = 0 if now == before else 1 if code > _CODES[before] else 2
            fields |= {"DXCURREN": code, "DXCONV": direction}
        elif phase in LATE_PHASES:
            fields["DIAGNOSIS"] = code
        else:
            fields["DXCHANGE"] = _CHANGES[before, now]
    restated = {"DXNORM": "CN", "DXMCI": "MCI", "DXAD": "AD", "DXDDUE": "AD"}
    fields |= {column: 1 if now == meant else None for column, meant in restated.items()}
    return form(occasion, old, fields, "EXAMDATE")


def _demographics(screening: Occasion, old: bool) -> Iterator[Row]:
    person = screening.person
    born = person.birth
    birth: Row = {"PTDOBMM": born.month, "PTDOBYY": born.year}
    if not old:
        birth = {"PTDOB": f"{born:%m/%Y}", "PTDOBYY": f"{born.year}-01-01"}
    fields = {
        "PTGENDER": 1 if person.sex == "M" else 2,
        **birth,
        "PTHAND": 1 if person.handedness == "R" else 2,
        "PTMARRY": 1 + person.number % 5 // 3,
        "PTEDUCAT": person.education,
        "PTETHCAT": 2,
        "PTRACCAT": "1|5" if person.phase == "ADNI4" else 5,
        "PTADDX": screening.day.year - 1 if person.group == "AD" else None,
    }
    # A later phase opens another row, and leaves most of it unfilled.
    for visit in person.visits:
        if visit.slot.code in ("v06", "init") and screening.month_code == "sc":
            yield form(_held(person, visit), old, dict.fromkeys(fields))
    yield form(screening, old, fields)


def _apoe(person: Person, old: bool) -> Row:
    low, high = apoe(person)
    fields: Row = {"APGEN1": low, "APGEN2": high} if old else {"GENOTYPE": f"{low}/{high}"}
    row = form(at_screening(person), old, fields, "APTESTDT")
    return {name: value for name, value in row.items() if name not in ("VISCODE2", "EXAMDATE")}


def _arm(person: Person, old: bool) -> Row:
    offset = _ARM_OFFSETS[person.rid % 4] if person.phase == "ADNI1" else 0
    return form(at_screening(person), old, {"ARM": _ARMS[person.group] + offset, "ENROLLED": 1})
