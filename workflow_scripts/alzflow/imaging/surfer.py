"""The user's own FreeSurfer or FastSurfer. Light enough for the Snakefile to import."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from alzflow.errors import InputError

PROGRAMS = {"freesurfer": "recon-all", "fastsurfer": "run_fastsurfer.sh"}
_SET_UP = {
    "freesurfer": "Run `source $FREESURFER_HOME/SetUpFreeSurfer.sh` first",
    "fastsurfer": "Add FastSurfer's folder to PATH, and set FreeSurfer up too",
}


@dataclass(frozen=True)
class SurferFiles:
    results: Path
    stem: str

    @property
    def subject(self) -> Path:
        return self.results / "freesurfer" / self.stem

    @property
    def measures(self) -> Path:
        """Written last. It has no `version` for a scan that was not run."""
        return self.results / "freesurfer" / f"{self.stem}.json"


def find_program(program: str) -> str:
    if found := shutil.which(PROGRAMS[program]):
        return str(Path(found).absolute())
    raise InputError(
        f"config.yaml: `run_freesurfer.program` is {program}, but {PROGRAMS[program]} is not on "
        f"PATH. {_SET_UP[program]}, or remove the setting."
    )
