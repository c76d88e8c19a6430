"""Making one visit's volume, and writing what comes of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from alzflow.cohort.analyze import ScanSource
from alzflow.files import atomic, read_json, write_json
from alzflow.imaging.candidates import Attempt, first_that_passes, status
from alzflow.imaging.engines import Engine
from alzflow.imaging.longitudinal.anchor import Anchor
from alzflow.imaging.longitudinal.baseline import anchor_baseline
from alzflow.imaging.longitudinal.follow_up import FollowUp, follow
from alzflow.imaging.longitudinal.grid import Grid
from alzflow.imaging.longitudinal.outputs import VisitFiles
from alzflow.imaging.longitudinal.picture import change_picture
from alzflow.imaging.longitudinal.quality import CUT_OFFS
from alzflow.imaging.longitudinal.stored import write_volume
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.picture import raw_picture
from alzflow.imaging.reading import UnusableScanError, read_scan
from alzflow.imaging.upright import turn_upright, world_to_upright
from alzflow.imaging.volume import Volume

NO_BASELINE = "The baseline T1 could not be processed."


def process_baseline(candidates: Sequence[ScanSource], grid: Grid, files: VisitFiles) -> None:
    """From the candidate that the T1 chain kept. Its verdict is the chain's."""
    chain = ScanFiles(files.prefix)
    found = read_json(chain.status)
    attempt: Attempt[Volume, Anchor] = Attempt()
    _remove_images(files)
    if found["processed"]:
        stored = read_scan(candidates[found["candidate"]])
        anchor, intensities = anchor_baseline(stored, chain, grid)
        _write_volume(stored, anchor.to_template, _placed(intensities, anchor, grid), files)
        anchor.save(files.anchor)
        attempt.result = anchor
    else:
        attempt.failures = [NO_BASELINE]
    write_json(files.status, status(attempt, found["candidate"], {}))


def process_follow_up(
    candidates: Sequence[ScanSource],
    baseline: VisitFiles,
    grid: Grid,
    engine: Engine,
    files: VisitFiles,
) -> None:
    _remove_images(files)
    if not read_json(baseline.status)["processed"]:
        write_json(files.status, status(Attempt(failures=[NO_BASELINE]), 0, {}))
        return
    anchor = Anchor.load(baseline.anchor)
    best, outcome = first_that_passes(
        len(candidates), lambda rank: _attempt(candidates[rank], anchor, grid, engine)
    )
    if best.image is not None:
        if best.result is None:
            picture = raw_picture(turn_upright(best.image))
        else:
            volume = _placed(best.result.intensities, anchor, grid)
            _write_volume(best.image, best.result.to_template, volume, files)
            picture = change_picture(Volume.load(baseline.volume), volume)
        with atomic(files.picture) as partial:
            picture.save(partial, quality=85, subsampling=0)
    write_json(files.status, outcome)


def _attempt(
    candidate: ScanSource, anchor: Anchor, grid: Grid, engine: Engine
) -> Attempt[Volume, FollowUp]:
    attempt: Attempt[Volume, FollowUp] = Attempt()
    try:
        attempt.image = read_scan(candidate)
        attempt.result = follow(turn_upright(attempt.image), anchor, grid, engine)
        attempt.judge(attempt.result.measures, CUT_OFFS)
    except UnusableScanError as error:
        attempt.failures = [str(error)]
    return attempt


def _remove_images(files: VisitFiles) -> None:
    """A scan that was replaced by a worse one must not keep the old one's volume."""
    for stale in files.images:
        stale.unlink(missing_ok=True)


def _placed(intensities: NDArray, anchor: Anchor, grid: Grid) -> Volume:
    return grid.mask.filled(anchor.inside).filled(intensities.astype(np.float32))


def _write_volume(stored: Volume, to_template: NDArray, volume: Volume, files: VisitFiles) -> None:
    write_volume(files.volume, volume)
    with atomic(files.affine) as partial:
        np.savetxt(partial, to_template @ world_to_upright(stored))
