"""Trains the voxel, patch and image levels, for any number of settings, in one pass over the scans.

Every setting uses the same voxel fits. Their probabilities are kept only until the patches that
need them are complete, so memory follows the size of a slab and not that of the brain.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

import numpy as np
from scipy.special import expit

from alzflow.methods.batched_logistic import Training, fit_groups, fit_voxels
from alzflow.methods.voxel_series import VoxelSeries
from alzflow.methods.wide_logistic import WideLogistic

# A setting's patch probabilities wait for the image level on disk, beyond this size.
SPOOL_BYTES = 2**25


class Setting(NamedTuple):
    """The confidence above which a voxel is selected, that above which a voxel or patch is passed
    up, and a patch's width in voxels."""

    t_s: float
    t_h: float
    w: int


class Penalties(NamedTuple):
    """scikit-learn's C at each level."""

    voxel: float
    patch: float
    image: float


@dataclass(frozen=True)
class Levels:
    """A trained hierarchy. Voxel k of `voxels` feeds the patch `patch[k]`.

    With no voxels, `image_intercept` is the prior, and `shortfall` names the level at which
    nothing passed.
    """

    voxels: np.ndarray
    voxel_coef: np.ndarray
    voxel_intercept: np.ndarray
    patch: np.ndarray
    patch_coef: np.ndarray
    patch_intercept: np.ndarray
    image_coef: np.ndarray
    image_intercept: float
    shortfall: str | None = None

    def score(self, series: VoxelSeries, person: int) -> float:
        """The log odds of the second class."""
        if self.shortfall:
            return self.image_intercept
        intensities = series.intensities(person, self.voxels)
        voxels = expit(np.einsum("tv,tv->v", intensities, self.voxel_coef) + self.voxel_intercept)
        patches = expit(np.bincount(self.patch, voxels * self.patch_coef) + self.patch_intercept)
        return float(np.sum(patches * self.image_coef) + self.image_intercept)


class _Patches(NamedTuple):
    voxels: np.ndarray
    sizes: np.ndarray
    coef: np.ndarray
    intercept: np.ndarray


class Ascent:
    """The pass itself. `people` are rows of `series`, in the order of `training`."""

    def __init__(
        self, series: VoxelSeries, people: np.ndarray, training: Training, c: Penalties
    ) -> None:
        self.series, self.people, self.training, self.c = series, people, training, c
        self.selection_confidence, self.confidence = np.empty((2, series.size))
        self.coef = np.empty((series.scans.shape[1], series.size), np.float32)
        self.intercept = np.empty(series.size, np.float32)

    def unseen_are_positive(self, settings: Sequence[Setting]) -> list[np.ndarray]:
        """Each setting's predictions for those who are not trained on."""
        branches = [_Branch(self, setting, None) for setting in settings]
        self._climb(branches)
        prior = np.full(len(self.people) - self.training.known, self.training.prior_log_odds > 0)
        return [prior if b.shortfall else b.image.unseen_are_positive() for b in branches]

    def levels(self, settings: Sequence[Setting]) -> dict[Setting, Levels]:
        with ExitStack() as stack:
            spools = (stack.enter_context(SpooledTemporaryFile(SPOOL_BYTES)) for _ in settings)
            branches = [_Branch(self, *pair) for pair in zip(settings, spools, strict=True)]
            self._climb(branches)
            return {branch.setting: branch.levels() for branch in branches}

    def _climb(self, branches: list["_Branch"]) -> None:
        series, starts = self.series, self.series.plane_starts
        chunks = list(series.chunks(len(self.people)))
        reach = max(branch.setting.w for branch in branches) - 1
        # A ring: voxel v has the row v modulo its length.
        length = max(starts[last] - starts[max(first - reach, 0)] for first, last in chunks)
        probabilities = np.zeros((length, self.training.padded), np.float32)
        for first, last in chunks:
            self._fit_voxels(starts[first], starts[last], probabilities)
            finished: dict[tuple, tuple] = {}
            for branch in branches:
                w = branch.setting.w
                end = last if last == len(series.mask) else last // w * w
                branch.add(starts[first // w * w], starts[end], probabilities, finished)

    def _fit_voxels(self, start: int, stop: int, probabilities: np.ndarray) -> None:
        series, training, everyone = self.series, self.training, len(self.people)
        scans = [series.scans[self.people], series.selecting(self.people[: training.known])]
        rows, at = np.unique(np.vstack(scans), return_inverse=True)
        values = series.read(rows, start, stop)
        into = probabilities, np.arange(start, stop) % len(probabilities)
        fits = fit_voxels(values, at[:everyone], training, self.c.voxel, series.unit, into)
        self.coef[:, start:stop], self.intercept[start:stop], self.confidence[start:stop] = fits
        if not np.array_equal(at[everyone:], at[: training.known]):
            fits = fit_voxels(values, at[everyone:], training, self.c.voxel, series.unit)
        self.selection_confidence[start:stop] = fits.confidence


class _Branch:
    """The patch and image levels of one setting. Only with a `spool` can it give its `levels`."""

    def __init__(self, ascent: Ascent, setting: Setting, spool: IO[bytes] | None) -> None:
        self.ascent, self.setting, self.spool = ascent, setting, spool
        self.image = WideLogistic(ascent.training, ascent.c.image)
        self.parts: list[_Patches] = []
        self.any_voxel = self.any_patch = False

    @property
    def shortfall(self) -> str | None:
        return None if self.any_patch else "patch" if self.any_voxel else "voxel"

    def add(self, start: int, stop: int, ring: np.ndarray, finished: dict[tuple, tuple]) -> None:
        """Fit the patches of whole slabs, unless another setting has `finished` the same ones."""
        ascent, (t_s, t_h, w) = self.ascent, self.setting
        order, patch = (array[start:stop] for array in ascent.series.patches(w))
        passing = ascent.selection_confidence[start:stop] > t_s
        passing &= ascent.confidence[start:stop] > t_h
        key = w, np.packbits(passing).tobytes()
        if key not in finished:
            places = np.flatnonzero(passing[order - start])
            voxels = order[places].astype(np.intp)
            edges = np.flatnonzero(np.diff(patch[places], prepend=-1, append=-1))
            edges = edges if len(voxels) else np.zeros(1, np.intp)
            fitted = fit_groups(ring, voxels % len(ring), edges, ascent.training, ascent.c.patch)
            finished[key] = voxels, np.diff(edges), *fitted
        voxels, sizes, fits, probabilities = finished[key]
        self.any_voxel |= len(voxels) > 0
        kept = fits.confidence > t_h
        if not kept.any():
            return
        self.any_patch = True
        features = probabilities[kept]
        self.image.add(features)
        if self.spool:
            np.save(self.spool, features)
            own = np.repeat(kept, sizes)
            self.parts.append(
                _Patches(voxels[own], sizes[kept], fits.coef[own], fits.intercept[kept])
            )

    def levels(self) -> Levels:
        ascent, nothing = self.ascent, np.empty(0, np.intp)
        patches, coef, intercept = _Patches(*[nothing] * 4), nothing, ascent.training.prior_log_odds
        if self.spool and not self.shortfall:
            self.image.solve()
            self.spool.seek(0)
            coef = np.concatenate(
                [self.image.coefficients(np.load(self.spool)) for _ in self.parts]
            )
            patches = _Patches(*map(np.concatenate, zip(*self.parts, strict=True)))
            intercept = self.image.intercept
        return Levels(
            patches.voxels,
            ascent.coef[:, patches.voxels],
            ascent.intercept[patches.voxels],
            np.repeat(np.arange(len(patches.sizes)), patches.sizes),
            patches.coef,
            patches.intercept,
            coef,
            intercept,
            self.shortfall,
        )
