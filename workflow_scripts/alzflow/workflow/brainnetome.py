"""The one atlas that has to be downloaded, which a run fetches before it starts on the scans."""

from collections.abc import Iterable
from pathlib import Path

from alzflow.errors import InputError
from alzflow.workflow.paths import atlas_files, atlas_of

NAME = "brainnetome"


def is_lacking(blocks: Iterable[str], study: Path) -> bool:
    """Whether these blocks of the scans need the atlas, and the study does not have it yet."""
    made = all((study / file).exists() for file in atlas_files(NAME))
    return not made and NAME in map(atlas_of, blocks)


def obtain(atlas_dir: str | None, study: Path) -> str | None:
    """Read it as its job will, which downloads it if there is no folder. Returns any problem."""
    from alzflow.imaging.atlas_sources import read_built_in

    try:
        read_built_in(NAME, study / atlas_dir if atlas_dir else None)
    except InputError as error:
        return str(error)
    return None
