"""Taking a visit's candidate PET scans through the chain, and writing what comes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alzflow.cohort.analyze import ScanSource
from alzflow.files import atomic, read_json, write_json
from alzflow.imaging.candidates import Attempt, first_that_passes
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet.anatomy import Anatomy
from alzflow.imaging.pet.chain import Processed, process
from alzflow.imaging.pet.levels import COMMON_FWHM_MM, fwhm_mm
from alzflow.imaging.pet.measures import quality_measures
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.imaging.pet.picture import processed_picture
from alzflow.imaging.pet.quality import CUT_OFFS
from alzflow.imaging.pet.reading import Frames, read_frames
from alzflow.imaging.pet.reference import reference_in_head, reference_in_template
from alzflow.imaging.picture import raw_picture
from alzflow.imaging.reading import UnusableScanError
from alzflow.imaging.upright import turn_upright
from alzflow.imaging.warp import Warp

SUVR_STEP = 1 / 2048


@dataclass(frozen=True)
class Visit:
    """What all of a visit's candidates share."""

    t1: ScanFiles
    template: Path
    reference_name: str
    scanner_fwhm_mm: float

    @cached_property
    def anatomy(self) -> Anatomy:
        if not read_json(self.t1.status)["processed"]:
            raise UnusableScanError("The visit's T1 could not be processed, and PET needs it.")
        return Anatomy.load(self.t1)

    @cached_property
    def reference(self) -> NDArray:
        region = reference_in_template(self.reference_name, self.template)
        return reference_in_head(region, self.anatomy, Warp.load(self.t1.warp))


def process_visit(
    sources: Sequence[ScanSource], levels: Sequence[str], visit: Visit, files: PetFiles
) -> None:
    best, status = first_that_passes(
        len(sources), lambda rank: _attempt(sources[rank], levels[rank], visit)
    )
    level = levels[status["candidate"]]
    for stale in (files.suvr, files.sidecar, files.matrix, files.picture):
        stale.unlink(missing_ok=True)
    _write_images(best, level, visit, files)
    frames = len(best.image.volumes) if best.image else None
    write_json(files.status, status | {"level": level, "frames": frames})


def _attempt(source: ScanSource, level: str, visit: Visit) -> Attempt[Frames, Processed]:
    attempt: Attempt[Frames, Processed] = Attempt()
    resolution = fwhm_mm(level, visit.scanner_fwhm_mm)
    try:
        anatomy = visit.anatomy
        attempt.image = read_frames(source)
        attempt.result = process(attempt.image, resolution, anatomy, visit.reference)
    except UnusableScanError as error:
        attempt.failures = [str(error)]
    else:
        attempt.judge(quality_measures(attempt.result, anatomy, visit.reference), CUT_OFFS)
    return attempt


def _write_images(
    attempt: Attempt[Frames, Processed], level: str, visit: Visit, files: PetFiles
) -> None:
    if attempt.image is None:
        return
    if scan := attempt.result:
        steps = np.clip(np.rint(scan.values / SUVR_STEP), 1, np.iinfo(np.int16).max) * scan.seen
        visit.anatomy.on_stored_grid(steps.astype(np.int16)).save(files.suvr, SUVR_STEP)
        with atomic(files.matrix) as partial:
            np.savetxt(partial, np.linalg.inv(scan.registration.matrix))
        sidecar = {
            "format": 1,
            "Description": "FDG uptake ratios. Zero is outside the brain or the field of view.",
            "Units": "1",
            "SkullStripped": True,
            "ReferenceRegion": visit.reference_name,
            "SourceLevel": level,
            "SourceFWHM": fwhm_mm(level, visit.scanner_fwhm_mm),
            "FWHM": COMMON_FWHM_MM,
        }
        write_json(files.sidecar, sidecar)
        picture = processed_picture(scan, visit.anatomy, visit.reference)
    else:
        picture = raw_picture(turn_upright(attempt.image.volumes[-1]))
    with atomic(files.picture) as partial:
        picture.save(partial, quality=85, subsampling=0)
