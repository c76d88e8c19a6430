"""What a baseline leaves for the person's later visits."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from alzflow.files import atomic
from alzflow.imaging.volume import Volume

ANCHOR_MM = 3.0


@dataclass(frozen=True)
class Anchor:
    """The volumes share a coarse grid in the baseline's upright frame."""

    # As scanned, and blank away from the brain.
    head: Volume
    brain: Volume
    # The factor by which the head is too bright, with white matter at 1.
    bias: Volume
    # The steepness of the head's edges, per mm, measured at the scan's own resolution.
    slope: Volume
    to_template: NDArray
    # Where the search for a later pose starts.
    centre: NDArray
    # Which voxels of the common mask are in this person's brain, and their corrected deciles.
    inside: NDArray
    deciles: NDArray
    stripped: bool

    @property
    def inner(self) -> Volume:
        """The brain without its rim, where scalp and stripping blur in."""
        return self.brain.like(ndimage.binary_erosion(self.brain.data))

    @classmethod
    def load(cls, path: Path) -> "Anchor":
        with np.load(path) as stored:
            parts: dict[str, Any] = {
                part.name: Volume(stored[part.name], stored["affine"])
                if part.type is Volume
                else stored[part.name][()]
                for part in fields(cls)
            }
        return cls(**parts)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {
            name: part.data if isinstance(part, Volume) else part
            for name, part in vars(self).items()
        }
        with atomic(path) as partial:
            np.savez_compressed(partial, format=1, affine=self.head.affine, **arrays)
