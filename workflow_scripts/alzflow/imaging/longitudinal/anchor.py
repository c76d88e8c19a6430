"""What a baseline leaves for the person's later visits."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alzflow.files import atomic
from alzflow.imaging.volume import Volume

ANCHOR_MM = 3.0


@dataclass(frozen=True)
class Anchor:
    """`head`, `brain` and `bias` share a coarse grid in the baseline's upright frame."""

    # As scanned, and blank away from the brain.
    head: Volume
    brain: Volume
    # The factor by which the head is too bright, with white matter at 1.
    bias: Volume
    to_template: NDArray
    # Where the search for a later pose starts.
    centre: NDArray
    # For each voxel of the common mask, its band of intensity, or 0 outside this person's brain.
    bands: NDArray
    stripped: bool

    @property
    def tissue(self) -> NDArray:
        """The corrected intensity of each voxel of `brain`."""
        return self.head.data[self.brain.data] / self.bias.data[self.brain.data]

    @classmethod
    def load(cls, path: Path) -> "Anchor":
        with np.load(path) as stored:
            head, brain, bias = (Volume(one, stored["affine"]) for one in stored["volumes"])
            return cls(
                head,
                brain.like(brain.data > 0),
                bias,
                stored["to_template"],
                stored["centre"],
                stored["bands"],
                bool(stored["stripped"]),
            )

    def save(self, path: Path) -> None:
        with atomic(path) as partial:
            np.savez_compressed(
                partial,
                format=1,
                volumes=np.array([self.head.data, self.brain.data, self.bias.data], np.float32),
                affine=self.head.affine,
                to_template=self.to_template,
                centre=self.centre,
                bands=self.bands,
                stripped=self.stripped,
            )
