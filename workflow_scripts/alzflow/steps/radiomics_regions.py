"""Draw the regions of the radiomics block on one scan's aligned brain."""

from pathlib import Path

from alzflow.features.medial_temporal import REGIONS, draw_regions
from alzflow.files import read_json, write_json
from alzflow.imaging.outputs import ScanFiles


def run(prefix: Path, labels: Path, output: Path) -> None:
    scan = ScanFiles(prefix)
    labels.unlink(missing_ok=True)
    description = {}
    if read_json(scan.status)["processed"]:
        drawn = draw_regions(scan)
        drawn.labels.save(labels)
        description = {"regions": REGIONS, "voxel_mm": drawn.voxel_mm}
    write_json(output, {"format": 1, **description})
