"""Group comparisons at every voxel, and their thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import fdtri

# Values read at a time: few enough to stay in the processor's cache.
CHUNK_VALUES = 2**18
MIN_CHUNK_VOXELS = 1024
# A residual below this share of a voxel's variation is rounding error.
MIN_RESIDUAL_SHARE = 1e-6


@dataclass(frozen=True)
class GroupTest:
    """t for two groups, positive where group 0 has more; F for three or more."""

    statistic: np.ndarray
    groups: int
    dof: int

    @property
    def f(self) -> np.ndarray:
        return np.square(self.statistic) if self.groups == 2 else self.statistic

    def f_at(self, p: float) -> float:
        """The F (for two groups, the squared t) whose p-value is `p`."""
        return float(fdtri(self.groups - 1, self.dof, 1 - p)) if self.dof > 0 else np.inf

    def f_at_fdr(self, rate: float) -> float:
        """The Benjamini-Hochberg threshold; infinite if no voxel survives."""
        ordered = np.sort(self.f)
        # Counting down to a fixed point spares computing a p-value per voxel.
        count = len(ordered)
        while count:
            threshold = self.f_at(rate * count / len(ordered))
            passing = len(ordered) - int(np.searchsorted(ordered, np.float32(threshold)))
            if passing >= count:
                return threshold
            count = passing
        return np.inf


def chunks(voxels: np.ndarray, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Copies of those rows, a few columns at a time, so that the matrix may stay on disk."""
    width = max(CHUNK_VALUES // len(rows), MIN_CHUNK_VOXELS)
    for start in range(0, voxels.shape[1], width):
        columns = slice(start, start + width)
        yield columns, np.asarray(voxels)[rows, columns].astype(np.float32, copy=False)


def compare_groups(
    voxels: np.ndarray, rows: np.ndarray, labels: np.ndarray, covariates: np.ndarray
) -> GroupTest:
    """Test the groups (`labels` are 0, 1, ...) in a linear model of each column of `voxels`."""
    groups = int(labels.max()) + 1
    design = np.column_stack([np.ones(len(rows)), covariates, np.eye(groups)[labels, :-1]])
    dof = len(rows) - design.shape[1]
    statistic = np.zeros(voxels.shape[1], np.float32)
    if dof < 1:
        return GroupTest(statistic, groups, 0)
    # The groups come last, so the last of the orthonormal columns span their adjusted effect.
    q, r = np.linalg.qr(design)
    basis = (q * np.sign(np.diag(r))).astype(np.float32).T.copy()
    for columns, values in chunks(voxels, rows):
        # Without its offset, a voxel's sums of squares keep their precision in float32.
        values -= values[0].copy()
        effects = basis @ values
        total = np.einsum("ij,ij->j", values, values)
        residual = total - np.einsum("ij,ij->j", effects, effects)
        variance = np.maximum(residual, MIN_RESIDUAL_SHARE * total + 1e-30) / dof
        if groups == 2:
            statistic[columns] = effects[-1] / np.sqrt(variance)
        else:
            statistic[columns] = np.square(effects[1 - groups :]).mean(axis=0) / variance
    return GroupTest(statistic, groups, dof)


def usable_covariates(
    covariates: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, dict[int, str]]:
    """The columns fit to adjust for, centred and with gaps filled, and why each other is not."""
    groups = np.eye(labels.max() + 1)[labels]
    kept = np.empty((len(labels), 0))
    dropped = {}
    for column, values in enumerate(covariates.T):
        known = ~np.isnan(values)
        by_group = [values[known & (group == 1)] for group in groups.T]
        if known.mean() < 0.5 or any(len(found) == 0 for found in by_group):
            dropped[column] = "it is unknown for most people or for a whole group"
        elif any(a.max() < b.min() or b.max() < a.min() for a, b in combinations(by_group, 2)):
            dropped[column] = "the groups do not overlap on it"
        elif np.ptp(values[known]) == 0:
            dropped[column] = "it is the same for everyone"
        else:
            scaled = np.where(known, (values - values[known].mean()) / values[known].std(), 0)
            design = np.column_stack([groups, kept, scaled])
            if np.linalg.matrix_rank(design) == design.shape[1] < len(labels):
                kept = np.column_stack([kept, scaled])
            else:
                dropped[column] = "it cannot be estimated beside the other terms"
    return kept, dropped
