"""Measure one PET's mean uptake ratio in each grey-matter region of an atlas."""

from pathlib import Path

from alzflow.features.regional import grey_regions
from alzflow.files import read_json, write_json
from alzflow.imaging.outputs import AtlasFiles, ScanFiles
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.imaging.pet.regional import regional_means
from alzflow.imaging.volume import Volume


def run(atlas: str, anat: Path, prefix: Path, atlases: Path) -> None:
    pet = PetFiles(prefix)
    means = {}
    if read_json(pet.status)["processed"]:
        regions = grey_regions(AtlasFiles(atlases, atlas))
        suvr, labels = Volume.load(pet.suvr), Volume.load(ScanFiles(anat).dseg(atlas))
        values = regional_means(suvr.data, labels.data, list(regions.values()))
        means = dict(zip(regions, values, strict=True))
    write_json(pet.block(f"pet_{atlas}"), means)
