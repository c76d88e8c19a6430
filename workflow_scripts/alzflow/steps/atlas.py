"""Carry one atlas to the template."""

from pathlib import Path

from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.imaging.atlas_sources import read_built_in
from alzflow.imaging.carrying import carry, tissue_lookup
from alzflow.imaging.custom_atlas import read_custom
from alzflow.imaging.outputs import AtlasFiles
from alzflow.imaging.template import Template
from alzflow.tsv import write_tsv


def run(
    name: str,
    custom: dict[str, str | Path] | None,
    atlas_dir: Path | None,
    template: Path,
    folder: Path,
) -> None:
    source = read_custom(custom) if custom else read_built_in(name, atlas_dir)
    ours = Template.load(template)
    labels = ours.anatomy if name == ANATOMY else carry(source, ours.reference)
    files = AtlasFiles(folder, name)
    tissue_lookup(labels, source.regions, ours.priors).save(files.lookup)
    labels.save(files.labels)
    write_tsv(source.regions, files.regions)
