"""ADNIMERGE, with those of its columns that the simulator has values for."""

from collections.abc import Sequence

from alzflow.simulate.measures import Record, apoe
from alzflow.simulate.people import YEAR_DAYS
from alzflow.simulate.regions import failed_quality
from alzflow.simulate.series import plan_series
from alzflow.simulate.tables.csf import COLUMNS, censored
from alzflow.simulate.tables.freesurfer import measured, version_of
from alzflow.simulate.tables.rows import Row

_SUMS = {
    "Ventricles": ("ST30SV", "ST37SV", "ST89SV", "ST96SV"),
    "Hippocampus": ("ST29SV", "ST88SV"),
}


def adnimerge(records: Sequence[Record]) -> list[Row]:
    """`records` are in order, so that a person's baseline comes first."""
    rows = []
    for record in records:
        person, visit, own = record.person, record.visit, _visit_columns(record)
        if visit.month == 0:
            baseline = {f"{column}_bl": value for column, value in own.items() if column != "DX"}
            baseline["LDELTOTAL_BL"] = baseline.pop("LDELTOTAL_bl")
        years = (visit.day - person.baseline.day).days / YEAR_DAYS
        fixed = {
            "RID": person.rid,
            "COLPROT": visit.slot.phase,
            "ORIGPROT": person.phase,
            "PTID": person.ptid,
            "SITE": person.site,
            "VISCODE": visit.month_code,
            "DX_bl": "" if person.group == "MCI" else person.group,
            "AGE": round(person.baseline.age, 1),
            "PTGENDER": "Male" if person.sex == "M" else "Female",
            "PTEDUCAT": person.education,
            "PTETHCAT": "Not Hisp/Latino",
            "PTRACCAT": "White",
            "APOE4": apoe(person).count(4),
        }
        since = {"Years_bl": round(years, 5), "Month_bl": round(12 * years, 4)}
        rows.append(fixed | own | baseline | since | {"Month": visit.month, "M": visit.month})
    return rows


def _visit_columns(record: Record) -> Row:
    measures, visit = record.measures, record.visit
    values, trials = measures.values, measures.learning_trials
    forgotten = trials[-1] - measures.delayed_words
    scan = next(series for series in plan_series(record) if series.best)
    regions = {column: value for column, _, value in measured(record, old=True)}
    return {
        "EXAMDATE": visit.day,
        **dict.fromkeys(COLUMNS.values(), ""),
        **censored(record),
        "CDRSB": sum(measures.cdr_boxes),
        "ADAS11": values["adas11"],
        "ADAS13": values["adas13"],
        "MMSE": values["mmse"],
        "RAVLT_immediate": sum(trials),
        "RAVLT_learning": trials[-1] - trials[0],
        "RAVLT_forgetting": forgotten,
        "RAVLT_perc_forgetting": round(100 * forgotten / trials[-1], 4) if trials[-1] else "",
        "LDELTOTAL": values["delayed_story"],
        "TRABSCOR": values["trails_b"],
        "FAQ": sum(measures.faq_items),
        "FLDSTRENG": f"{scan.field_strength:g} Tesla MRI",
        "FSVERSION": f"Cross-Sectional FreeSurfer ({version_of(record, old=True)})",
        "IMAGEUID": scan.image_id,
        **{
            name: "" if failed_quality(record) else round(sum(regions[part] for part in parts))
            for name, parts in _SUMS.items()
        },
        "ICV": round(record.person.icv_ml * 1000),
        "DX": "Dementia" if visit.diagnosis == "AD" else visit.diagnosis,
    }
