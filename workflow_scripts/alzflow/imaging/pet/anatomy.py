"""What the T1 chain found in a head, as the PET chain needs it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet.grids import binned
from alzflow.imaging.pet.levels import COMMON_FWHM_MM
from alzflow.imaging.volume import FWHM_PER_SIGMA, Volume

MARGIN_MM = 16
MODEL_MM = 2.5
# White matter's uptake of FDG, as a share of grey matter's.
WHITE_UPTAKE = 0.3


@dataclass(frozen=True)
class Anatomy:
    """`mask` and the tissue fractions are cut from `stored`, the mask on the T1's own grid."""

    stored: Volume
    box: tuple[slice, ...]
    mask: Volume
    grey: Volume
    white: Volume
    to_template: NDArray

    @classmethod
    def load(cls, files: ScanFiles) -> "Anatomy":
        stored = Volume.load(files.brain_mask)
        box = stored.box(MARGIN_MM)
        mask = stored.cropped(box)
        grey, white = (Volume.load(files.probseg(tissue), box) for tissue in ("GM", "WM"))
        return cls(stored, box, mask.like(mask.data > 0), grey, white, np.loadtxt(files.affine))

    @cached_property
    def tissues(self) -> list[Volume]:
        """Grey and white matter, on a grid that is fine enough for PET."""
        return [binned(tissue, MODEL_MM) for tissue in (self.grey, self.white)]

    @cached_property
    def blurred(self) -> list[Volume]:
        """The tissues as a PET at the common resolution sees them."""
        return [tissue.smoothed(COMMON_FWHM_MM / FWHM_PER_SIGMA) for tissue in self.tissues]

    @cached_property
    def expected(self) -> Volume:
        """A healthy FDG image of this head, with pure grey matter at 1."""
        grey, white = self.blurred
        return grey.like(grey.data + WHITE_UPTAKE * white.data)

    @cached_property
    def outline(self) -> Volume:
        """The brain mask, from 0 to 1, on the grid of the tissues."""
        return binned(self.mask, MODEL_MM)

    @cached_property
    def is_tissue(self) -> NDArray:
        """For each voxel of the mask, whether it is mostly grey or white matter."""
        return self.grey.data[self.mask.data] + self.white.data[self.mask.data] > 0.5

    def on_stored_grid(self, values: NDArray) -> Volume:
        """A value for each voxel of the mask, and zero elsewhere."""
        return self.stored.holding(self.mask.filled(values), self.box)
