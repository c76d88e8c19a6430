"""Measure one PET's mean uptake ratio in each grey-matter region of an atlas."""

from pathlib import Path

from alzflow.files import read_json, write_json
from alzflow.imaging.outputs import AtlasFiles, ScanFiles
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.imaging.pet.regional import regional_means
from alzflow.imaging.volume import Volume
from alzflow.tsv import read_tsv


def run(atlas: str, anat: Path, prefix: Path, atlases: Path) -> None:
    pet = PetFiles(prefix)
    means = {}
    if read_json(pet.status)["processed"]:
        regions = read_tsv(AtlasFiles(atlases, atlas).regions, text=["name"])
        regions = regions[regions["tissue"] == "GM"]
        suvr, labels = Volume.load(pet.suvr), Volume.load(ScanFiles(anat).dseg(atlas))
        values = regional_means(suvr.data, labels.data, regions["index"].tolist())
        means = dict(zip(regions["name"], values, strict=True))
    write_json(pet.block(f"pet_{atlas}"), means)
