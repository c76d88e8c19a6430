"""From a download's series to each visit's T1 and FDG-PET, and the reasons for the rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from alzflow.cohort.adni.download import Download, Series
from alzflow.cohort.adni.images.descriptions import Kind, kind_of
from alzflow.cohort.adni.images.ranking import Option, rank
from alzflow.cohort.adni.images.records import Records
from alzflow.cohort.adni.shelf import Shelf
from alzflow.cohort.adni.timeline import MAX_DAYS_APART
from alzflow.cohort.index import Exclusion, Scan, SeriesEntry, Visit
from alzflow.cohort.labels import bids_label

_SAME_VISIT = timedelta(days=45)


@dataclass
class Chosen:
    t1: list[Scan] = field(default_factory=list)
    pet: list[Scan] = field(default_factory=list)
    exclusions: list[Exclusion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leave_out(
        self, series: Series, visit: Visit | None, item: str, cause: str, reason: str
    ) -> None:
        month, diagnosis = (visit.month, visit.diagnosis) if visit else (None, None)
        reason = f"{series.path}: {reason}"
        self.exclusions.append(
            Exclusion(series.participant, month, "files", item, reason, cause, diagnosis)
        )


def choose_scans(
    download: Download, visits: Sequence[Visit], field_strength: float | None, tables: Shelf
) -> Chosen:
    """`visits` are all of them, before any filter, so that each series finds its true nearest."""
    chosen = Chosen()
    if not download.series:
        return chosen
    options = _options(download, visits, Records(download, tables), chosen)
    if field_strength:
        _drop_follow_ups_at_other_strengths(options, field_strength, chosen)
    for visit in visits:
        for modality, scans in (("t1", chosen.t1), ("pet", chosen.pet)):
            if found := options.get((visit, modality)):
                wanted = field_strength if modality == "t1" else None
                candidates, others = rank(_later_marked(found, visit), wanted)
                scans.append(_scan(visit, modality, candidates))
                for option, reason in others:
                    item = f"{modality} candidate"
                    chosen.leave_out(option.series, visit, item, "Passed over", reason)
    reason = f"no usable T1 within {MAX_DAYS_APART} days of the visit"
    chosen.exclusions += [
        Exclusion(v.participant, v.month, "files", "t1", reason, "No T1 at the visit", v.diagnosis)
        for v in visits
        if chosen.t1 and (v, "t1") not in options
    ]
    if unknown := sum(scan.field_strength is None for scan in chosen.t1):
        chosen.notes.append(
            f"The field strength of {unknown} T1 scans is unknown, as a NIfTI file does not hold "
            "it. Add the images' XML metadata, MRIQC or MPRAGEMETA to the download."
        )
    return chosen


def _options(
    download: Download, visits: Sequence[Visit], records: Records, chosen: Chosen
) -> dict[tuple[Visit, str], list[Option]]:
    dated: dict[str, list[tuple[date, Visit]]] = defaultdict(list)
    for visit in visits:
        if visit.date:
            dated[visit.participant].append((date.fromisoformat(visit.date), visit))
    kinds = [(series, _kind(series)) for series in download.series]
    for series, kind in kinds:
        records.of(series).is_fdg |= kind.modality == "pet" and not kind.tracer_unknown

    options = defaultdict(list)
    for series, kind in kinds:
        record, item = records.of(series), f"{kind.modality} candidate"
        days, nearest = _nearest(series.time.date(), dated[series.participant])
        at = nearest if days <= MAX_DAYS_APART else None
        if kind.modality is None:
            chosen.leave_out(series, at, "series", "Not a T1 or FDG-PET series", kind.objection)
        elif kind.tracer_unknown and not record.is_fdg:
            reason = "neither its description nor PETQC says that the tracer is FDG"
            chosen.leave_out(series, at, "series", "Tracer unknown", reason)
        elif nearest is None:
            reason = "the tables have no dated visit with a diagnosis for this participant"
            chosen.leave_out(series, None, item, "Image of nobody in the tables", reason)
        elif at is None:
            reason = f"{days} days from the nearest visit with a diagnosis (month {nearest.month})"
            chosen.leave_out(series, None, item, "Image too far from any visit", reason)
        elif record.failed_in:
            reason = f"failed ADNI's quality control ({record.failed_in})"
            chosen.leave_out(series, at, item, "Failed ADNI's quality control", reason)
        else:
            if kind.modality == "t1":
                records.find_field_strength(series)
            option = Option(series, kind, record, records.acquisition(series), days)
            options[at, kind.modality].append(option)
    return dict(options)


def _drop_follow_ups_at_other_strengths(
    options: dict[tuple[Visit, str], list[Option]], wanted: float, chosen: Chosen
) -> None:
    """A baseline keeps its scan, by which the filter then drops the participant."""
    for (visit, modality), found in list(options.items()):
        strengths = {option.record.field_strength for option in found}
        if modality == "t1" and visit.month and wanted not in strengths and any(strengths):
            reason = f"the visit was scanned at {max(filter(None, strengths)):g} T, not {wanted:g}"
            for option in options.pop((visit, modality)):
                chosen.leave_out(option.series, visit, "t1 candidate", "Passed over", reason)


def _later_marked(options: list[Option], visit: Visit) -> list[Option]:
    """Month 3 is counted from the screening scan, so it can be the nearer to the baseline."""
    if visit.month or not visit.date:
        return options
    first = min(option.series.time for option in options).date()
    end = max(first + _SAME_VISIT, date.fromisoformat(visit.date))
    return [replace(option, later=option.series.time.date() > end) for option in options]


def _kind(series: Series) -> Kind:
    return kind_of(series.description, "_PT_" in series.sample, "_Br_" in series.sample)


def _nearest(day: date, visits: list[tuple[date, Visit]]) -> tuple[int, Visit | None]:
    gaps = ((abs(day - when).days, visit) for when, visit in visits)
    return min(gaps, key=lambda gap: (gap[0], gap[1].month), default=(0, None))


def _scan(visit: Visit, modality: str, candidates: list[Option]) -> Scan:
    found = [option.series for option in candidates]
    return Scan(
        visit.participant,
        visit.month,
        modality,
        bids_label(visit.participant),
        [series.path for series in found],
        candidates[0].record.field_strength if modality == "t1" else None,
        [
            SeriesEntry(
                image=series.image,
                description=series.description,
                date=str(series.time.date()),
                folders=list(map(str, series.folders)),
                lacks_axes=series.lacks_axes,
            )
            for series in found
        ],
    )
