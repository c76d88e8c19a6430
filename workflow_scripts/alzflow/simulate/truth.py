"""truth.json: what was planted, and what a perfect reader would find."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from alzflow.simulate import planted
from alzflow.simulate.anatomy import centres
from alzflow.simulate.archive import folder_of, zip_of
from alzflow.simulate.genotypes import Snp, genotyped
from alzflow.simulate.measures import Record, apoe
from alzflow.simulate.options import Options
from alzflow.simulate.regions import failed_quality
from alzflow.simulate.series import Series
from alzflow.simulate.tables.enrolment import failed_screening
from alzflow.simulate.tables.freesurfer import measured, version_of

FORMAT = 1


def truth(
    options: Options, records: Sequence[Record], planned: Sequence[Series], snps: Sequence[Snp]
) -> dict[str, Any]:
    by_person = groupby(records, lambda record: record.person.number)
    return {
        "format": FORMAT,
        "simulated": True,
        "options": asdict(options),
        "planted": {
            "atrophy": _balls(planted.ATROPHY),
            "ventricles": _balls(planted.VENTRICLES),
            "hypometabolism": _balls(planted.HYPOMETABOLISM),
            "markers": {
                name: {"change": marker.change * options.effect, "spread": marker.spread}
                for name, marker in planted.MARKERS.items()
            },
            "snps": [*planted.RISK_SNPS, "rs429358"],
            "thickness": list(planted.THINNING),
            "volume": list(planted.SHRINKAGE),
        },
        "never_enrolled": [failed_screening(records[0].person).person.ptid],
        "people": [_person(list(visits), options.old) for _, visits in by_person],
        "series": [_series(series, options) for series in planned],
        "snps": list(map(vars, snps)),
    }


def _balls(places: Iterable[planted.Place]) -> list[dict[str, Any]]:
    return [
        {"name": f"{side} {place.name}", "centre_mm": centre, "radius_mm": place.radius_mm}
        for place in places
        for side, centre in zip(("right", "left"), centres(place).tolist(), strict=True)
    ]


def _person(records: Sequence[Record], old: bool) -> dict[str, Any]:
    person = records[0].person
    start = person.baseline.diagnosis
    change = next((visit for visit in person.visits if visit.diagnosis != start), None)
    return {
        "participant": person.ptid,
        **{key: getattr(person, key) for key in ("phase", "group", "sex", "education")},
        **{key: getattr(person, key) for key in ("handedness", "icv_ml", "header_name")},
        "birth_date": str(person.birth),
        "apoe": apoe(person),
        "genotyped": genotyped(person),
        "change": change and {"month": change.month, "to": change.diagnosis},
        "followed_months": person.visits[-1].month,
        "visits": [_visit(record, old) for record in records],
    }


def _visit(record: Record, old: bool) -> dict[str, Any]:
    visit = record.visit
    return {
        "month": visit.month,
        "date": str(visit.day),
        "phase": visit.slot.phase,
        "diagnosis": visit.diagnosis,
        "age": round(visit.age, 3),
        "burden": round(visit.burden, 3),
        **vars(record.measures),
        "freesurfer": {
            "version": version_of(record, old),
            "passed": not failed_quality(record),
            "regions": {name: value for _, name, value in measured(record, old)},
        },
    }


def _series(series: Series, options: Options) -> dict[str, Any]:
    kept = ("content", "description", "form", "series_id", "image_id", "field_strength")
    return {
        "participant": series.record.person.ptid,
        "month": series.record.visit.month,
        **{key: getattr(series, key) for key in (*kept, "processed", "fault", "best")},
        "zip": zip_of(series),
        "folder": folder_of(series, options),
    }
