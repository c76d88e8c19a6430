"""The names of a scan's derivatives, and of an atlas's files."""

from dataclasses import dataclass
from pathlib import Path

SPACE = "MNI152NLin2009aSym"
TISSUES = ("CSF", "GM", "WM")
# Tissue fractions are stored as bytes, in steps of this size.
FRACTION_STEP = 1 / 255


@dataclass(frozen=True)
class ScanFiles:
    """The files of one visit's T1, from their common prefix `.../anat/sub-X_ses-Y`."""

    prefix: Path

    def _named(self, ending: str) -> Path:
        return self.prefix.with_name(f"{self.prefix.name}_{ending}")

    @property
    def status(self) -> Path:
        return self._named("status.json")

    @property
    def brain_mask(self) -> Path:
        return self._named("desc-brain_mask.nii.gz")

    @property
    def cut_faces(self) -> Path:
        return self._named("desc-cut_mask.nii.gz")

    def probseg(self, tissue: str) -> Path:
        return self._named(f"label-{tissue}_probseg.nii.gz")

    @property
    def affine(self) -> Path:
        return self._named(f"from-T1w_to-{SPACE}_mode-points_desc-affine_xfm.txt")

    @property
    def warp(self) -> Path:
        return self._named(f"from-T1w_to-{SPACE}_mode-points_desc-warp_xfm.nii.gz")

    @property
    def modulated_gm(self) -> Path:
        return self._named(f"space-{SPACE}_desc-modulated_label-GM_probseg.nii.gz")

    @property
    def affine_t1(self) -> Path:
        return self._named(f"space-{SPACE}_desc-affine_T1w.nii.gz")

    @property
    def picture(self) -> Path:
        return self._named("desc-qc_T1w.jpg")

    def dseg(self, atlas: str) -> Path:
        return self._named(f"seg-{atlas}_dseg.nii.gz")

    def block(self, name: str) -> Path:
        return self._named(f"block-{name}.json")

    @property
    def maps(self) -> list[Path]:
        """What the chain writes for a scan that it can process."""
        tissues = [self.probseg(tissue) for tissue in TISSUES]
        return [
            self.brain_mask,
            self.cut_faces,
            *tissues,
            self.affine,
            self.warp,
            self.modulated_gm,
            self.affine_t1,
        ]


@dataclass(frozen=True)
class AtlasFiles:
    """An atlas on our template."""

    folder: Path
    name: str

    @property
    def labels(self) -> Path:
        return self.folder / f"{self.name}.nii.gz"

    @property
    def lookup(self) -> Path:
        return self.folder / f"{self.name}_by-tissue.nii.gz"

    @property
    def regions(self) -> Path:
        return self.folder / f"{self.name}.tsv"
