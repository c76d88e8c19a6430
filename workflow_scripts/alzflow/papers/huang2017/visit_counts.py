"""When a task's people converted, came and were scanned, as counts."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from alzflow.methods.voxel_series import VoxelSeries
from alzflow.papers.huang2017.inputs import conversion_months, intensity_of
from alzflow.papers.plan import Request

TABULATED_MONTHS = (0, 6, 12, 18, 24, 36, 48)


def visit_counts(request: Request, series: VoxelSeries) -> dict[str, Any]:
    """People with an event by each of `intervals` and after the one before. `scans` are those
    that the classifiers read."""
    sample, settings = request.sample, request.settings
    horizon = settings["landmark_month"] + settings["conversion_months"]
    ends = {*TABULATED_MONTHS, *settings["months"], settings["published"]["conversion_months"]}
    intervals = sorted(ends | {horizon})

    def count(people: Iterable[Iterable[int]]) -> list[int]:
        places = [{bisect_left(intervals, month) for month in months} for months in people]
        return [sum(at in own for own in places) for at in range(len(intervals))]

    intensity = intensity_of(sample)
    read = dict(zip(intensity.participants, series.scans.tolist(), strict=True))
    visits, scans = {}, {}
    for label in sample.task.classes:
        members = sample.participants[sample.labels == label]
        visits[label] = count([visit.month for visit in sample.histories[name]] for name in members)
        scans[label] = count(
            [month for month, row in intensity.rows[name].items() if row in read[name]]
            for name in members
        )
    conversions = count([month] for month in conversion_months(sample).values())
    return {"intervals": intervals, "conversions": conversions, "visits": visits, "scans": scans}
