"""The names of the longitudinal files, and the unit of their voxels."""

from dataclasses import dataclass
from pathlib import Path

from alzflow.imaging.outputs import SPACE

# Intensities run from 0 to TOP, and are stored as bytes in steps of this size.
TOP = 100
INTENSITY_STEP = 0.4


@dataclass(frozen=True)
class GridFiles:
    """What all volumes of a study share."""

    folder: Path

    @property
    def mask(self) -> Path:
        return self.folder / "mask.nii.gz"

    @property
    def description(self) -> Path:
        return self.folder / "grid.json"


@dataclass(frozen=True)
class VisitFiles:
    """The files of one visit, from the same prefix as its T1's: `.../anat/sub-X_ses-Y`."""

    prefix: Path

    def _file(self, ending: str) -> Path:
        return Path(f"{self.prefix}_{ending}")

    @property
    def status(self) -> Path:
        return self._file("desc-longitudinal_status.json")

    @property
    def volume(self) -> Path:
        return self._file(f"space-{SPACE}_desc-longitudinal_T1w.nii.gz")

    @property
    def affine(self) -> Path:
        return self._file(f"from-T1w_to-{SPACE}_mode-points_desc-longitudinal_xfm.txt")

    @property
    def picture(self) -> Path:
        return self._file("desc-longitudinalqc_T1w.jpg")

    @property
    def anchor(self) -> Path:
        """Only a baseline has one."""
        return self._file("desc-longitudinal_anchor.npz")

    @property
    def images(self) -> list[Path]:
        return [self.volume, self.affine, self.picture, self.anchor]
