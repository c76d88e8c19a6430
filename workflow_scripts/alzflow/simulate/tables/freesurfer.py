"""UCSF's FreeSurfer tables: one for each version in the old layout, else version 7 alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from alzflow.simulate.measures import Record
from alzflow.simulate.regions import failed_quality, thicknesses, volumes
from alzflow.simulate.series import plan_series
from alzflow.simulate.tables.rows import Row, Tables

_REGIONAL_QC = ("TEMPQC", "FRONTQC", "PARQC", "INSULAQC", "OCCQC", "BGQC", "CWMQC", "VENTQC")
_TABLES = {
    "4.3": "UCSFFSX_11_02_15",
    "5.1": "UCSFFSX51_11_08_19",
    "6.0": "UCSFFSX6",
    "7.4": "UCSFFSX7",
}
# So that a reader which pools versions makes a visible mistake.
_VERSION_SCALES = {"4.3": 0.94, "5.1": 0.98, "6.0": 1.02, "7.4": 1}


def version_of(record: Record, old: bool) -> str:
    if not old:
        return "7.4"
    if record.visit.slot.phase == "ADNI3":
        return "6.0"
    return "4.3" if record.person.phase == "ADNI1" else "5.1"


def measured(record: Record, old: bool) -> list[tuple[str, str, float]]:
    """Each region's column, name and value, as its version of FreeSurfer gives it."""
    scale = _VERSION_SCALES[version_of(record, old)]
    regions = [*thicknesses(record), *volumes(record)]
    return [(region.column, region.name, round(region.value * scale, 3)) for region in regions]


def freesurfer_tables(records: Sequence[Record], old: bool) -> Tables:
    by_version: dict[str, list[Row]] = defaultdict(list)
    for record in records:
        by_version[version_of(record, old)].extend(_rows(record, old))
    for version, rows in by_version.items():
        yield _TABLES[version], rows


def _rows(record: Record, old: bool) -> Iterator[Row]:
    version, person = version_of(record, old), record.person
    scan = next(series for series in plan_series(record) if series.best)
    screened = "scmri" if scan.slot.code in ("scmri", "v02") else "sc"
    month_code = record.visit.month_code if record.visit.month else screened
    verdict = "Fail" if failed_quality(record) else "Pass"
    codes = {"VISCODE": scan.slot.code, "VISCODE2": month_code}
    particulars: dict[str, Row] = {
        "4.3": {"VISCODE": month_code, "FLDSTRENG": scan.field_strength},
        "5.1": {"COLPROT": scan.slot.phase, **codes, "IMAGETYPE": "Non-Accelerated T1"}
        | dict.fromkeys(("LHIPQC", "RHIPQC"), verdict),
        "6.0": {"PHASE": scan.slot.phase, **codes, "HIPPOQC": verdict},
        "7.4": {"PHASE": scan.slot.phase, "PTID": person.ptid, **codes}
        | {"FIELD_STRENGTH": f"{scan.field_strength:g}T", "FSVER": "7.4.1"},
    }
    values = {column: value for column, _, value in measured(record, old)}
    row = {
        "RID": person.rid,
        **particulars[version],
        "EXAMDATE": scan.taken.date(),
        "LONIUID": scan.series_id,
        "IMAGEUID": scan.image_id,
        "RUNDATE": "06/30/2023" if version == "6.0" else "2023-06-30" if old else "2026-02-02",
        "STATUS": "complete",
        **dict.fromkeys(("OVERALLQC", *_REGIONAL_QC), verdict),
        "ST8SV": "",
        "ST10CV": round(person.icv_ml * 1000),
        **values,
    }
    if person.number % 6 == 0 and verdict == "Pass":
        # An earlier attempt at the same visit, which failed.
        spoilt = {column: round(value * 0.7, 3) for column, value in values.items()}
        yield row | spoilt | dict.fromkeys(("OVERALLQC", *_REGIONAL_QC), "Fail")
    yield row
