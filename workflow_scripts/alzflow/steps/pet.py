"""Take one visit's PET through the chain."""

from pathlib import Path
from typing import Any

from alzflow.imaging.candidates import source
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet.derivatives import Visit, process_visit
from alzflow.imaging.pet.outputs import PetFiles


def run(
    candidates: list[Path | dict[str, Any]],
    levels: list[str],
    anat: Path,
    template: Path,
    pet: dict[str, Any],
    prefix: Path,
) -> None:
    visit = Visit(ScanFiles(anat), template, pet["reference"], pet["scanner_fwhm_mm"])
    process_visit(list(map(source, candidates)), levels, visit, PetFiles(prefix))
