"""The registration programs, behind two calls on volumes in memory."""

import tempfile
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from picsl_greedy import GreedyFloat3D

from alzflow.imaging.itk import RAS_TO_LPS, geometry, to_itk, voxels
from alzflow.imaging.volume import Volume
from alzflow.imaging.warp import Warp

# The window of the local correlation, in voxels.
RADIUS = 2
WINDOW = f"{RADIUS}x{RADIUS}x{RADIUS}"


class Schedule(NamedTuple):
    """`iterations` run from coarse to fine, each level at half the voxel size of the last.

    The rest is greedy's, in voxels: the smoothing of each update and of the whole field, and
    the longest step.
    """

    iterations: tuple[int, ...]
    update_sigma: float = 2.2
    field_sigma: float = 0.7
    step: float = 0.6


@dataclass(frozen=True)
class Engine:
    """Linear registration is greedy's; `name` chooses the deformable one, greedy or syn."""

    name: str
    seed: int

    def linear(
        self, fixed: Volume, moving: Volume, mask: Volume, start: NDArray, freedoms: int
    ) -> tuple[NDArray, float]:
        """The matrix from fixed to moving points, and its similarity (higher is better)."""
        # greedy's wrapper takes no starting matrix in memory, so it goes in the header.
        greedy = self._greedy(
            f"-a -dof {freedoms} -ia-identity -jitter 0 -m NCC {WINDOW} -n 30x20",
            fixed,
            moving.moved(np.linalg.inv(start)),
            mask,
        )
        cost = greedy.metric_log()[-1]["TotalPerPixelMetric"].min()
        return start @ greedy["found"], -float(cost)

    def deformable(self, fixed: Volume, moving: Volume, mask: Volume, schedule: Schedule) -> Warp:
        """The diffeomorphism from fixed to moving points, for volumes on one grid."""
        run = self._syn_shifts if self.name == "syn" else self._greedy_shifts
        shifts = run(fixed, moving, mask, schedule) * RAS_TO_LPS
        return Warp(np.ascontiguousarray(np.moveaxis(shifts, -1, 0)), fixed.affine)

    def _greedy(self, options: str, fixed: Volume, moving: Volume, mask: Volume) -> Any:
        greedy = GreedyFloat3D()
        # One thread fixes the order of sums; a seed of 0 would mean the clock.
        greedy.execute(
            f"-i fixed moving -gm mask -o found {options} -threads 1 -seed {self.seed + 1} -V 0",
            fixed=to_itk(fixed),
            moving=to_itk(moving),
            mask=to_itk(mask),
            found=None,
        )
        return greedy

    def _greedy_shifts(
        self, fixed: Volume, moving: Volume, mask: Volume, schedule: Schedule
    ) -> NDArray:
        iterations, update_sigma, field_sigma, step = schedule
        options = (
            f"-m NCC {WINDOW} -s {update_sigma}vox {field_sigma}vox -e {step} -wp 0 "
            f"-n {'x'.join(map(str, iterations))}"
        )
        return voxels(self._greedy(options, fixed, moving, mask)["found"])

    def _syn_shifts(
        self, fixed: Volume, moving: Volume, mask: Volume, schedule: Schedule
    ) -> NDArray:
        import ants

        def to_ants(volume: Volume) -> Any:
            return ants.from_numpy(volume.data.astype(np.float32), *geometry(volume))

        with tempfile.TemporaryDirectory() as folder:
            found = ants.registration(
                to_ants(fixed),
                to_ants(moving),
                "SyNOnly",
                initial_transform="Identity",
                mask=to_ants(mask),
                syn_metric="CC",
                syn_sampling=RADIUS,
                reg_iterations=schedule.iterations,
                outprefix=f"{folder}/",
                random_seed=self.seed + 1,
            )
            return ants.image_read(found["fwdtransforms"][0]).numpy()
