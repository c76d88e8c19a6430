"""Finding a reference brain in a head of any size, pose and shading.

An outline alone cannot tell brain from scalp, since a whole head has much the shape of a larger,
skull-stripped brain. So rival fits are made, with a scalp and without, and the pattern inside the
brain chooses between them.
"""

from collections.abc import Iterable
from itertools import product

import numpy as np
from nibabel.affines import from_matvec
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from alzflow.imaging.bias import flattened
from alzflow.imaging.linear import AFFINE, SIMILARITY, Image, Target
from alzflow.imaging.reference import RIM_MM, Reference
from alzflow.imaging.skull import is_vault
from alzflow.imaging.volume import Volume, transform_points

GRID_MM = 3.0
# The top of the head down to the base of the brain; below it, necks differ.
CRANIUM_MM = 130
# In units of the local level of tissue.
HEAD_LEVEL = 0.5
TYPICAL_BRAIN_ML = 1450
START_PITCH_DEGREES = (0, -25, 25, 50)
START_DROP_MM = (0, 20)
START_SIZES = (0.82, 1)

# The painted scalp rises and falls at these distances from the brain, and air lies beyond it.
SCALP_MM = (5, 8, 13, 16)
SCALP_BRIGHTNESS = 0.8
AIR_MM = 26
# The brain's size, as a share of an outline that is the brain's own, or a thin or thick scalp's.
BRAIN_IN_OUTLINE = (1, 0.9, 0.82)
SAME_FIT_MM = 10

SEARCH_SPACING_MM, SEARCH_SIGMA_MM, SEARCH_TOLERANCE_MM, SEARCH_STEPS = 10, 4, 0.5, 12
RIVAL_SPACING_MM, RIVAL_BLOCK_MM, RIVAL_TOLERANCE_MM, RIVAL_STEPS = 6, 40, 0.3, 15
FINE_SPACING_MM, FINE_BLOCK_MM, FINE_TOLERANCE_MM = 4, 24, 0.1
SHARP_SIGMA_MM = 1.5
# The pattern is what lies this deep in the brain, less its smooth.
PATTERN_DEPTH_MM, PATTERN_SIGMA_MM = 5, 6
# Right fits correlate with it by 0.3 or more, and wrong ones by about 0.1.
CONVINCING = 0.25


def find_affine(scan: Volume, reference: Reference) -> NDArray:
    """The matrix from the scan's points to the reference's."""
    search = _Search(flattened(scan.reduced(scan.grid(GRID_MM))), reference)
    pitches = Rotation.from_euler("x", np.c_[[*START_PITCH_DEGREES]], degrees=True).as_matrix()
    best = search.best(search.starts(pitches, START_DROP_MM, START_SIZES))
    if search.pattern_match(best) < CONVINCING:
        # A head whose header is wrong has to be found too, for quality control to say so.
        turns = Rotation.create_group("O").as_matrix()
        turned = search.best(search.starts((turns[:, None] @ pitches[:3]).reshape(-1, 3, 3)))
        best = max(best, turned, key=search.pattern_match)
    return np.linalg.inv(search.refined(best))


class _Search:
    """Its matrices go from the reference's points to the scan's."""

    def __init__(self, flat: Volume, reference: Reference) -> None:
        self._flat = flat
        view = flat.like(np.ones(flat.shape, bool))
        self._soft = Image(flat.smoothed(SEARCH_SIGMA_MM), view)
        self._sharp = Image(flat.smoothed(SHARP_SIGMA_MM), view)

        t1 = reference.t1.reduced(reference.t1.grid(GRID_MM)).padded(AIR_MM / 2)
        self._brain = brain = reference.within(0.5, t1)
        self._centre = brain.points().mean(axis=1)
        outside_mm = ndimage.distance_transform_edt(~brain.data, t1.spacing) - 1
        everywhere = t1.like(np.ones(t1.shape, bool)).points()
        vault = is_vault(everywhere - self._centre[:, None]).reshape(t1.shape)
        near = t1.like(outside_mm <= RIM_MM)
        around = t1.like(near.data | (vault & (outside_mm < AIR_MM)))
        scalp = np.interp(outside_mm, SCALP_MM, [0, 1, 1, 0]) * SCALP_BRIGHTNESS * t1.data.max()

        def on_grid(mask: Volume, spacing_mm: float) -> Volume:
            return mask.resampled(t1.grid(spacing_mm), order=0)

        self._with_scalp, self._without_scalp = (
            Target(on_grid(around, SEARCH_SPACING_MM), [model.smoothed(SEARCH_SIGMA_MM)])
            for model in (t1.like(t1.data + scalp), t1)
        )
        sharp = t1.smoothed(SHARP_SIGMA_MM)
        self._rival = Target(on_grid(near, RIVAL_SPACING_MM), [sharp], RIVAL_BLOCK_MM)
        self._fine = Target(on_grid(near, FINE_SPACING_MM), [sharp], FINE_BLOCK_MM)
        depth_mm = ndimage.distance_transform_edt(brain.data, t1.spacing)
        self._deep = t1.like(depth_mm > PATTERN_DEPTH_MM)
        self._pattern = self._deep.detail(sharp.data[self._deep.data], PATTERN_SIGMA_MM)

    def starts(
        self, turns: NDArray, drops_mm: Iterable[float] = (0,), sizes: Iterable[float] = (0.9,)
    ) -> list[NDArray]:
        head = self._flat.like(self._flat.data >= min(HEAD_LEVEL, self._flat.data.max())).points()
        scale = np.cbrt(TYPICAL_BRAIN_ML / self._brain.total_ml)
        starts = []
        for turn, drop, size in product(turns, drops_mm, sizes):
            # The scan's axis along which this pose has its neck.
            axis = 2 if turn[2, 2] > 0.6 else np.abs(turn[:, 2]).argmax()
            up = np.eye(3)[axis] * np.sign(turn[axis, 2])
            height = up @ head
            centre = head[:, height > np.percentile(height, 99.5) - CRANIUM_MM].mean(axis=1)
            linear = scale * size * turn
            starts.append(from_matvec(linear, centre - drop * up - linear @ self._centre))
        return starts

    def best(self, starts: list[NDArray]) -> NDArray:
        head, *others = self._ranked(self._with_scalp, starts)
        rivals = [head, *[one for one in others if self._apart_mm(one, head) > SAME_FIT_MM][:1]]
        outline = self._ranked(self._without_scalp, starts)[0]
        rivals += [
            outline @ from_matvec(share * np.eye(3), (1 - share) * self._centre)
            for share in BRAIN_IN_OUTLINE
        ]
        fits = [
            self._rival.fit(self._sharp, rival, RIVAL_TOLERANCE_MM, RIVAL_STEPS, AFFINE).matrix
            for rival in rivals
        ]
        return max(fits, key=self.pattern_match)

    def refined(self, matrix: NDArray) -> NDArray:
        return self._fine.fit(self._sharp, matrix, FINE_TOLERANCE_MM, freedoms=AFFINE).matrix

    def pattern_match(self, matrix: NDArray) -> float:
        seen = self._sharp.values.sample(transform_points(matrix, self._deep.points()))
        found = self._deep.detail(seen, PATTERN_SIGMA_MM)
        lengths = np.linalg.norm(found) * np.linalg.norm(self._pattern)
        return float(found @ self._pattern / lengths) if lengths else 0.0

    def _ranked(self, target: Target, starts: list[NDArray]) -> list[NDArray]:
        fits = [
            target.fit(self._soft, start, SEARCH_TOLERANCE_MM, SEARCH_STEPS, SIMILARITY)
            for start in starts
        ]
        return [fit.matrix for fit in sorted(fits, key=lambda fit: -fit.correlation)]

    def _apart_mm(self, first: NDArray, second: NDArray) -> float:
        moves = transform_points(first - second, self._rival.points)
        return float(np.linalg.norm(moves, axis=0).max())
