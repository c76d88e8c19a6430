"""Each chain's files for a scan, by the chain's name."""

from pathlib import Path

from alzflow.cohort.index import Scan
from alzflow.cohort.scope import LONGITUDINAL, PET, T1
from alzflow.imaging.longitudinal.outputs import VisitFiles
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet.outputs import PetFiles

_FILES: dict[str, type[ScanFiles | PetFiles | VisitFiles]] = {
    T1: ScanFiles,
    PET: PetFiles,
    LONGITUDINAL: VisitFiles,
}


def chain_files(chain: str, scan: Scan, results: Path) -> ScanFiles | PetFiles | VisitFiles:
    return _FILES[chain](scan.prefix(results))
