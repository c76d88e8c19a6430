"""People's voxels over time, read a few planes at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from alzflow.methods.batched_logistic import Fits, Training, fit_voxels

# People times voxels in a chunk, which is then rounded to whole planes.
CHUNK_SIZE = 2**22


@dataclass(frozen=True, eq=False)
class VoxelSeries:
    """`read(rows, start, stop)` gives some scans' voxels of `mask`, in C order, as bytes or
    float32. Times `unit`, they are intensities.

    `scans[person]` has a person's row for each time point. `selection_scans`, if given, takes its
    place while voxels are selected, which involves training people only.
    """

    mask: np.ndarray
    read: Callable[[np.ndarray, int, int], np.ndarray]
    scans: np.ndarray
    unit: float = 1.0
    selection_scans: np.ndarray | None = None
    _patches: dict[int, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict, init=False)

    @classmethod
    def of_table(cls, values: np.ndarray) -> Self:
        """People by voxels: one visit, and the voxels in a line."""
        return cls(
            np.ones((values.shape[1], 1, 1), bool),
            lambda rows, start, stop: values[rows, start:stop].astype(np.float32),
            np.arange(len(values))[:, None],
        )

    def __sklearn_clone__(self) -> Self:
        return self

    @property
    def size(self) -> int:
        return int(self.plane_starts[-1])

    @cached_property
    def plane_starts(self) -> np.ndarray:
        """The number of voxels before each plane of the first axis, and after the last."""
        return np.concatenate([[0], self.mask.sum(axis=(1, 2)).cumsum()])

    def chunks(self, people: int) -> Iterator[tuple[int, int]]:
        """Ranges of planes that hold every voxel, none of them empty."""
        targets = np.arange(0, self.size, max(CHUNK_SIZE // people, 1))
        firsts = np.unique(np.searchsorted(self.plane_starts, targets, "right") - 1)
        return pairwise([*firsts.tolist(), len(self.mask)])

    def patches(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        """The voxels in the order of their cubic patches, and the patch of each.

        A slab of `width` planes has the same positions in this order as in C order.
        """
        if width not in self._patches:
            cubes = tuple(axis // width for axis in np.nonzero(self.mask))
            patch = np.ravel_multi_index(cubes, self.mask.shape).astype(np.int32)
            order = np.argsort(patch, kind="stable").astype(np.int32)
            self._patches[width] = order, patch[order]
        return self._patches[width]

    def intensities(self, people: np.ndarray | int, voxels: np.ndarray) -> np.ndarray:
        """Time points by voxels, for one person or for each of several."""
        rows, at = np.unique(self.scans[people], return_inverse=True)
        start = int(voxels.min())
        values = self.read(rows, start, int(voxels.max()) + 1).take(voxels - start, axis=1)
        return values[at] * np.float32(self.unit)

    def selecting(self, people: np.ndarray) -> np.ndarray:
        return (self.scans if self.selection_scans is None else self.selection_scans)[people]

    def selection_fits(self, people: np.ndarray, training: Training, c: float) -> Iterator[Fits]:
        """The regressions by which voxels are selected, chunk after chunk."""
        rows, at = np.unique(self.selecting(people), return_inverse=True)
        for first, last in self.chunks(len(people)):
            values = self.read(rows, self.plane_starts[first], self.plane_starts[last])
            yield fit_voxels(values, at, training, c, self.unit)
