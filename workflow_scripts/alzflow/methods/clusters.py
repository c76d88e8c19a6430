"""Voxel-based morphometry as a transformer: grey matter in the clusters where groups differ."""

from typing import Any, Self

import numpy as np
from scipy import ndimage
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.sharing import Shared
from alzflow.methods.tuning import encode_labels
from alzflow.methods.voxel_statistics import chunks, compare_groups, usable_covariates

# SPM's neighbourhood: voxels that share a face or an edge.
NEIGHBOURS = ndimage.generate_binary_structure(3, 2)


class ClusterVolumes(TransformerMixin, BaseEstimator):
    """The sum of each person's voxels in the largest clusters of a t-test or F-test.

    There are always `n_clusters` outputs; those beyond the clusters found are zero.

    Parameters
    ----------
    mask : Shared 3D bool array or None
        Where the voxels lie, in C order. None puts them in a line.
    voxels : Shared 2D array or None
        With None, X starts with a column per voxel. Otherwise X starts with one column of row
        numbers in this matrix, which is never copied whole and may be mapped from disk.
    n_covariates : int
        The last so many columns of X are covariates of the test, and may have gaps.
    p, fdr : float
        A voxel must pass the two-sided uncorrected threshold and the false discovery rate.
        If none passes the latter, the former alone decides.
    n_clusters : int
        How many to keep. Clusters of opposite sign are never joined.

    Attributes
    ----------
    statistic_ : ndarray
        t at each voxel, positive where the first of the sorted classes has more; or F.
    labels_ : ndarray
        Each voxel's cluster, from 1 for the largest; 0 outside them.
    corrected_ : bool
        Whether any voxel passed the false discovery rate.
    dropped_covariates_ : dict
        Why a covariate, by its position, was left out.
    """

    def __init__(
        self,
        mask: Shared[np.ndarray] | None = None,
        voxels: Shared[np.ndarray] | None = None,
        n_covariates: int = 0,
        p: float = 0.001,
        fdr: float = 0.05,
        n_clusters: int = 8,
    ) -> None:
        self.mask = mask
        self.voxels = voxels
        self.n_covariates = n_covariates
        self.p = p
        self.fdr = fdr
        self.n_clusters = n_clusters

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, ensure_all_finite=self.n_covariates == 0)
        self.classes_, groups = encode_labels(y)
        covariates, self.dropped_covariates_ = usable_covariates(
            X[:, X.shape[1] - self.n_covariates :].astype(float), groups
        )
        test = compare_groups(*self._voxel_rows(X), groups, covariates)
        corrected = test.f_at_fdr(self.fdr)
        self.corrected_ = bool(np.isfinite(corrected))
        threshold = max(test.f_at(self.p), corrected if self.corrected_ else 0)
        self.statistic_ = test.statistic
        self.labels_ = self._largest_clusters(np.sign(test.statistic) * (test.f >= threshold))
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, ensure_all_finite=self.n_covariates == 0)
        numbers = np.arange(1, self.n_clusters + 1, dtype=self.labels_.dtype)
        sums = np.zeros((len(X), self.n_clusters))
        for columns, values in chunks(*self._voxel_rows(X)):
            sums += values @ (self.labels_[columns] == numbers[:, None]).T.astype(np.float32)
        return sums

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def _voxel_rows(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.voxels is None:
            return X[:, : X.shape[1] - self.n_covariates], np.arange(len(X))
        return self.voxels.value, X[:, 0].astype(int)

    def _largest_clusters(self, signs: np.ndarray) -> np.ndarray:
        mask = np.ones((1, 1, len(signs)), bool) if self.mask is None else self.mask.value
        in_grid = np.flatnonzero(mask)
        clusters = np.zeros(len(signs), int)
        for sign in (-1, 1):
            passing = np.flatnonzero(signs == sign)
            if len(passing):
                # Labelling costs by volume, so only the box around these voxels is searched.
                at = tuple(i - i.min() for i in np.unravel_index(in_grid[passing], mask.shape))
                box = np.zeros([i.max() + 1 for i in at], bool)
                box[at] = True
                clusters[passing] = ndimage.label(box, NEIGHBOURS)[0][at] + clusters.max()
        sizes = np.bincount(clusters)[1:]
        largest = np.argsort(-sizes, kind="stable")[: self.n_clusters]
        renumbered = np.zeros(len(sizes) + 1, np.min_scalar_type(self.n_clusters))
        renumbered[largest + 1] = np.arange(1, len(largest) + 1)
        return renumbered[clusters]
