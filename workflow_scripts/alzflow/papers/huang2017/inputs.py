"""Which scans stand for a person, under each protocol."""

from collections.abc import Sequence

import numpy as np

from alzflow.cohort.outcomes import outcomes
from alzflow.cohort.stages import IMPAIRED, stage
from alzflow.features.intensity import IntensityMatrix
from alzflow.methods.voxel_series import VoxelSeries
from alzflow.papers.classes import CONVERTER
from alzflow.papers.huang2017.people import is_conversion, months_seen
from alzflow.papers.plan import Request
from alzflow.papers.sample import Sample


def intensity_of(sample: Sample) -> IntensityMatrix:
    assert sample.intensity
    return sample.intensity


def time_points(request: Request) -> list[int]:
    """The protocol's months, less those that bring no new scan of anyone in the block."""
    scanned = {month for rows in intensity_of(request.sample).rows.values() for month in rows}
    months = months_seen(request.settings, request.protocol)
    return [
        month
        for before, month in zip([-1, *months], months, strict=False)
        if any(before < scan <= month for scan in scanned)
    ]


def series_at(intensity: IntensityMatrix, months: Sequence[int]) -> VoxelSeries:
    """Everyone in the block as seen at these months. No diagnosis is consulted."""
    scans = np.array([intensity.series(name, months) for name in intensity.participants])
    return VoxelSeries(intensity.mask.data, intensity.read, scans, intensity.step)


def protocol_series(request: Request, months: Sequence[int]) -> VoxelSeries:
    """The published protocol's leak is here: a converter's scans stop before the conversion and
    nobody else's do, whether the person is trained on or held out."""
    intensity = intensity_of(request.sample)
    whole = series_at(intensity, months)
    if request.protocol == "nested" or not is_conversion(request.sample.task):
        return whole
    conversions, gap = (
        conversion_months(request.sample),
        request.settings["published"]["gap_months"],
    )
    cut = whole.scans.copy()
    for row, name in enumerate(intensity.participants):
        if name in conversions:
            cut[row] = intensity.series(name, [min(m, conversions[name] - gap) for m in months])
    return VoxelSeries(whole.mask, whole.read, cut, whole.unit, selection_scans=whole.scans)


def conversion_months(sample: Sample) -> dict[str, int]:
    """The month of dementia of those labelled as converters.

    Where labels were shuffled, a month goes along with its label, so that an audit sees the leak.
    """
    known = {
        name: month
        for name, visits in sample.histories.items()
        if stage(visits[0].diagnosis) == IMPAIRED and (month := outcomes(visits)[0].dementia_month)
    }
    converters = dict.fromkeys(sample.participants[sample.labels == CONVERTER].tolist())
    own = {name: known[name] for name in converters if name in known}
    given_up = [month for name, month in known.items() if name not in converters]
    return own | dict(zip((name for name in converters if name not in own), given_up, strict=False))
