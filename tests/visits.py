"""People's visits through the longitudinal steps, without the workflow."""

from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import nibabel as nib
import numpy as np
from alzflow.files import read_json
from alzflow.imaging.longitudinal.outputs import VisitFiles
from alzflow.steps import baseline_volume, follow_up, longitudinal_grid, t1

QUICK = {"engine": "greedy", "seed": 1, "resolution_mm": 4}


class Visit(VisitFiles):
    @property
    def outcome(self):
        return read_json(self.status)

    @property
    def data(self):
        return nib.load(self.volume).get_fdata()

    def change_from(self, baseline):
        """Over the voxels of the baseline's brain."""
        before = baseline.data
        return (self.data - before)[before > 0]

    def distance_mm(self, affine):
        """How far apart its own matrix and `affine` put the corners of a brain."""
        corners = np.array([[x, y, z, 1] for x in (-60, 60) for y in (-90, 60) for z in (-40, 70)])
        apart = np.linalg.inv(np.loadtxt(self.affine)) - np.linalg.inv(affine)
        return np.linalg.norm(apart @ corners.T, axis=0).max()


@dataclass
class Clinic:
    """A candidate is a path, a NIfTI image or a file's bytes."""

    folder: Path
    template: Path
    voxel_mm: float
    numbers: count = field(default_factory=count)

    def __post_init__(self):
        self.grid = self.folder / "grid"
        longitudinal_grid.run(self.template, self.voxel_mm, self.grid)

    def baseline(self, *candidates):
        paths, visit = self._paths(candidates), Visit(self._new_path())
        t1.run(paths, self.template, QUICK, visit.prefix)
        baseline_volume.run(paths, self.grid, visit.prefix)
        return visit

    def follow(self, baseline, *candidates, visit=None):
        visit = visit or Visit(self._new_path())
        follow_up.run(self._paths(candidates), baseline.prefix, self.grid, 1, visit.prefix)
        return visit

    def _new_path(self):
        return self.folder / str(next(self.numbers))

    def _paths(self, candidates):
        return [one if isinstance(one, Path) else self._written(one) for one in candidates]

    def _written(self, image):
        path = self._new_path().with_suffix(".nii")
        path.write_bytes(image if isinstance(image, bytes) else image.to_bytes())
        return path
