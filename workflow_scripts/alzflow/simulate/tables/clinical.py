"""The tables of cognitive tests, history, vital signs and blood tests."""

from collections.abc import Iterator, Sequence

from alzflow.simulate.measures import Record
from alzflow.simulate.schedule import LATE_PHASES
from alzflow.simulate.tables.rows import (
    CONFIRMED_MISSING,
    Row,
    Tables,
    at_screening,
    at_visit,
    form,
    screening_or_visit,
)

_CDR_BOXES = ("CDMEMORY", "CDORIENT", "CDJUDGE", "CDCOMMUN", "CDHOME", "CDCARE")
_FAQ_ITEMS = (
    *("FAQFINAN", "FAQFORM", "FAQSHOP", "FAQGAME", "FAQBEVG"),
    *("FAQMEAL", "FAQEVENT", "FAQTV", "FAQREM", "FAQTRAVL"),
)
_FAQ_CODE_OF_POINTS = (0, 3, 4, 5)
_HISTORY = {"MHPSYCH": 0.3, "MH2NEURL": 0.3, "MH4CARD": 0.65, "MH9ENDO": 0.4, "MH16SMOK": 0.4}
_BLOOD_TESTS = {
    "creatinine": ("RCT392", "Creatinine"),
    "haemoglobin": ("HMT40", "Hemoglobin"),
    "vitamin_b12": ("BAT126", "Vitamin B12"),
}
POUNDS_PER_KG = 2.20462


def clinical_tables(records: Sequence[Record], old: bool) -> Tables:
    baselines = [record for record in records if record.visit.month == 0]
    early = [record for record in baselines if record.person.phase not in LATE_PHASES]
    late = [record for record in baselines if record.person.phase in LATE_PHASES]
    for table, column, marker in (
        ("MMSE", "MMSCORE", "mmse"),
        ("GDSCALE", "GDTOTAL", "depression"),
    ):
        yield (
            table,
            [
                form(screening_or_visit(r), old, {column: r.measures.values[marker]})
                for r in records
            ],
        )
    yield "CDR", [_cdr(record, old) for record in records]
    yield from _adas(records, old)
    yield "FAQ", [_faq(record, old) for record in records]
    yield "NEUROBAT", [row for record in records for row in _battery(record, old)]
    yield "VITALS", [row for record in records for row in _vitals(record, old)]
    yield "MEDHIST", [_history(record, old) for record in early]
    yield "LABDATA", [_wide_laboratory(record, old) for record in early]
    yield "URMC_LABDATA", [row for record in late for row in _long_laboratory(record, old)]


def _cdr(record: Record, old: bool) -> Row:
    boxes = record.measures.cdr_boxes
    fields = dict(zip(_CDR_BOXES, boxes, strict=True)) | {"CDGLOBAL": boxes[0]}
    return form(screening_or_visit(record), old, fields | ({} if old else {"CDRSB": sum(boxes)}))


def _adas(records: Sequence[Record], old: bool) -> Tables:
    def rows(chosen: Sequence[Record], short: str, long: str) -> list[Row]:
        return [
            form(
                at_visit(r),
                old,
                {short: r.measures.values["adas11"], long: r.measures.values["adas13"]},
            )
            for r in chosen
        ]

    if not old:
        yield "ADAS", rows(records, "TOTSCORE", "TOTAL13")
        return
    first = [record for record in records if record.visit.slot.phase == "ADNI1"]
    later = [record for record in records if record.visit.slot.phase != "ADNI1"]
    yield "ADASSCORES", rows(first, "TOTAL11", "TOTALMOD")
    yield "ADAS_ADNIGO23", rows(later, "TOTSCORE", "TOTAL13")


def _faq(record: Record, old: bool) -> Row:
    points = record.measures.faq_items
    items = {item: _FAQ_CODE_OF_POINTS[n] for item, n in zip(_FAQ_ITEMS, points, strict=True)}
    return form(at_visit(record), old, items | {"FAQTOTAL": sum(points)})


def _battery(record: Record, old: bool) -> Iterator[Row]:
    measures = record.measures
    story = {"LDELTOTAL": measures.values["delayed_story"]}
    others = {
        **{f"AVTOT{trial}": words for trial, words in enumerate(measures.learning_trials, 1)},
        "AVDEL30MIN": measures.delayed_words,
        "CATANIMSC": measures.values["animals"],
        "TRABSCOR": measures.values["trails_b"],
    }
    if record.visit.month:
        yield form(at_visit(record), old, story | others)
    else:
        yield form(at_screening(record.person), old, story | dict.fromkeys(others))
        yield form(at_visit(record), old, dict.fromkeys(story) | others)


def _vitals(record: Record, old: bool) -> Iterator[Row]:
    values = record.measures.values
    metric = record.person.number % 3 == 0
    unit = 2 if metric else 1
    weight, height, warmth = values["weight_kg"], values["height_cm"], values["temperature_c"]
    if not metric:
        weight, height, warmth = weight * POUNDS_PER_KG, height / 2.54, warmth * 1.8 + 32
    fields = {
        "VSWEIGHT": round(weight, 1),
        "VSWTUNIT": unit,
        "VSHEIGHT": None,
        "VSHTUNIT": None,
        "VSBPSYS": values["systolic"],
        "VSBPDIA": values["diastolic"],
        "VSPULSE": values.get("pulse", CONFIRMED_MISSING),
        "VSTEMP": round(warmth, 1),
        "VSTMPUNT": unit,
    }
    if record.visit.month == 0:
        stature = {"VSHEIGHT": round(height, 1), "VSHTUNIT": unit}
        yield form(at_screening(record.person), old, fields | stature)
    yield form(at_visit(record), old, fields)


def _history(record: Record, old: bool) -> Row:
    random = record.person.random("history")
    fields = {column: int(random.random() < share) for column, share in _HISTORY.items()}
    return form(at_screening(record.person), old, {"MHSOURCE": 1} | fields)


def _wide_laboratory(record: Record, old: bool) -> Row:
    values = record.measures.values
    fields = {code: values.get(name, CONFIRMED_MISSING) for name, (code, _) in _BLOOD_TESTS.items()}
    return form(at_screening(record.person), old, fields, "EXAMDATE")


def _long_laboratory(record: Record, old: bool) -> Iterator[Row]:
    for name, (code, title) in _BLOOD_TESTS.items():
        result = record.measures.values.get(name, "CANCELLED")
        fields: Row = {"TestID": code, "TestName": title, "ResultValue": result}
        fields |= {"ResultValueConv": result, "SampleDate": record.person.screened, "Comments": ""}
        yield form(at_screening(record.person), old, fields, "SampleDate")
