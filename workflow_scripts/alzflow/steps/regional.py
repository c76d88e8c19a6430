"""Label one scan with an atlas, and measure its regions' grey matter."""

from pathlib import Path

from alzflow.features.regional import measure_regions
from alzflow.files import read_json, write_json
from alzflow.imaging.outputs import AtlasFiles, ScanFiles


def run(atlas: str, prefix: Path, atlases: Path) -> None:
    scan = ScanFiles(prefix)
    scan.dseg(atlas).unlink(missing_ok=True)
    volumes = {}
    if read_json(scan.status)["processed"]:
        regions = measure_regions(scan, AtlasFiles(atlases, atlas))
        regions.labels.save(scan.dseg(atlas))
        volumes = regions.grey_ml
    write_json(scan.block(f"gm_{atlas}"), volumes)
