"""A linear kernel on voxels, computed once for all folds."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from alzflow.methods.sharing import Shared
from alzflow.methods.voxel_statistics import chunks


def inner_products(voxels: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those of each pair of the rows. An entry depends on its two people, and on nobody else."""
    products = np.zeros((len(rows), len(rows)))
    for _, values in chunks(voxels, rows):
        precise = values.astype(float)
        products += precise @ precise.T
    return products


class KernelRows(TransformerMixin, BaseEstimator):
    """Turns a column of row numbers of `products` into the kernel with the training people.

    It is the linear kernel of voxels that are centred on the training people's mean, and divided
    by the root of their total variance.
    """

    def __init__(self, products: Shared[np.ndarray]) -> None:
        self.products = products

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.rows_ = X[:, 0].astype(int)
        among = self.products.value[np.ix_(self.rows_, self.rows_)]
        self.offsets_ = among.mean(axis=0) - among.mean()
        self.variance_ = float(among.diagonal().mean() - among.mean()) or 1.0
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        kernel = self.products.value[np.ix_(X[:, 0].astype(int), self.rows_)]
        return (kernel - kernel.mean(axis=1, keepdims=True) - self.offsets_) / self.variance_
