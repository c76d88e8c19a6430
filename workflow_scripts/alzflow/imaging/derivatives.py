"""Taking a visit's candidate scans through the chain, and writing what comes of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alzflow.cohort.analyze import ScanSource
from alzflow.files import atomic, write_json
from alzflow.imaging import quality
from alzflow.imaging.candidates import Attempt, first_that_passes
from alzflow.imaging.chain import Processed, process
from alzflow.imaging.engines import Engine
from alzflow.imaging.measures import quality_measures, volumes_ml
from alzflow.imaging.missing import cut_faces
from alzflow.imaging.normalised import affine_brain, modulated_grey_matter
from alzflow.imaging.outputs import FRACTION_STEP, TISSUES, ScanFiles
from alzflow.imaging.picture import processed_picture, raw_picture
from alzflow.imaging.reading import UnusableScanError, read_scan
from alzflow.imaging.template import Template
from alzflow.imaging.upright import as_stored, turn_upright, world_to_upright
from alzflow.imaging.volume import Volume

MODULATED_STEP = 1 / 1024


def process_visit(
    candidates: Sequence[ScanSource],
    template: Template,
    engine: Engine,
    spacing_mm: float,
    files: ScanFiles,
) -> None:
    """Keep the first candidate that passes or, if none does, the first that got furthest."""
    best, status = first_that_passes(
        len(candidates), lambda rank: _attempt(candidates[rank], template, engine, spacing_mm)
    )
    # A scan that was replaced by a worse one must not keep the old one's maps.
    for stale in (*files.maps, files.picture):
        stale.unlink(missing_ok=True)
    _write_images(best, template, files)
    scan = best.result
    status["stripped"] = scan is not None and scan.icv_ml is None
    status["volumes"] = volumes_ml(scan) if scan else {}
    write_json(files.status, status)


def _attempt(
    source: ScanSource, template: Template, engine: Engine, spacing_mm: float
) -> Attempt[Volume, Processed]:
    attempt: Attempt[Volume, Processed] = Attempt()
    try:
        attempt.image = read_scan(source)
        attempt.result = process(turn_upright(attempt.image), template, engine, spacing_mm)
    except UnusableScanError as error:
        attempt.failures = [str(error)]
    else:
        attempt.judge(quality_measures(attempt.result, template, spacing_mm), quality.CUT_OFFS)
    return attempt


def _write_images(
    attempt: Attempt[Volume, Processed], template: Template, files: ScanFiles
) -> None:
    if attempt.image is None:
        return
    if attempt.result is None:
        picture = raw_picture(turn_upright(attempt.image))
    else:
        _write_maps(attempt.result, attempt.image, template, files)
        picture = processed_picture(attempt.result, template)
    with atomic(files.picture) as partial:
        picture.save(partial, quality=85, subsampling=0)


def _write_maps(scan: Processed, stored: Volume, template: Template, files: ScanFiles) -> None:
    def save_native(values: NDArray, path: Path, step: float | None = None) -> None:
        as_stored(scan.mask.filled(values.astype(np.uint8)).data, stored).save(path, step)

    save_native(np.ones(len(scan.tissues.intensity)), files.brain_mask)
    save_native(cut_faces(scan, template), files.cut_faces)
    for tissue, fraction in zip(TISSUES, scan.tissues.fractions, strict=True):
        steps = np.rint(np.clip(fraction, 0, 1) / FRACTION_STEP)
        save_native(steps, files.probseg(tissue), FRACTION_STEP)

    with atomic(files.affine) as partial:
        np.savetxt(partial, scan.matrix @ world_to_upright(stored))
    scan.warp.save(files.warp)
    modulated = modulated_grey_matter(scan, template)
    steps = np.minimum(np.rint(modulated.data / MODULATED_STEP), np.iinfo(np.int16).max)
    modulated.like(steps.astype(np.int16)).save(files.modulated_gm, MODULATED_STEP)
    affine_brain(scan, template).save(files.affine_t1)
