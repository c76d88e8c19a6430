"""The names of a PET scan's derivatives."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class PetFiles:
    """The files of one visit's PET, from their common prefix `.../pet/sub-X_ses-Y`."""

    prefix: Path

    @property
    def status(self) -> Path:
        return Path(f"{self.prefix}_status.json")

    @property
    def suvr(self) -> Path:
        return Path(f"{self.prefix}_trc-FDG_space-T1w_desc-suvr_pet.nii.gz")

    @property
    def sidecar(self) -> Path:
        return Path(f"{self.prefix}_trc-FDG_space-T1w_desc-suvr_pet.json")

    @property
    def matrix(self) -> Path:
        return Path(f"{self.prefix}_trc-FDG_from-pet_to-T1w_mode-points_xfm.txt")

    @property
    def picture(self) -> Path:
        return Path(f"{self.prefix}_trc-FDG_desc-qc_pet.jpg")

    def block(self, name: str) -> Path:
        return Path(f"{self.prefix}_block-{name}.json")
