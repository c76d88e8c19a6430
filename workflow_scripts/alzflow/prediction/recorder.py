"""Collects a model's steps, and tracks which inputs each column depends on."""

from typing import Any

import numpy as np

from alzflow.prediction.primitives import Step


class Recorder:
    """Columns are numbers in the table of `primitives.evaluate`. Methods return the new ones."""

    def __init__(self, width: int) -> None:
        self.steps: list[Step] = []
        self._sources = [frozenset([column]) for column in range(width)]

    def sources(self, columns: np.ndarray) -> frozenset[int]:
        return frozenset().union(*{self._sources[column] for column in columns})

    def mixing(self, primitive: str, columns: np.ndarray, width: int, **arrays: Any) -> np.ndarray:
        """Each of the `width` results depends on all the columns."""
        return self._add(primitive, columns, [self.sources(columns)] * width, arrays)

    def one_by_one(
        self, primitive: str, columns: np.ndarray, common: np.ndarray, **arrays: Any
    ) -> np.ndarray:
        """Each result depends on its own column, and on the `common` ones that follow them."""
        shared = self.sources(common)
        sources = [self._sources[column] | shared for column in columns]
        return self._add(primitive, np.append(columns, common), sources, arrays)

    def rescale(
        self, columns: np.ndarray, factor: Any = 1.0, offset: Any = 0.0, fill: Any = np.nan
    ) -> np.ndarray:
        arrays = {"factor": factor, "offset": offset, "fill": fill}
        return self.one_by_one("rescale", columns, columns[:0], **arrays)

    def linear(self, columns: np.ndarray, weights: np.ndarray, offset: Any = 0.0) -> np.ndarray:
        heard = weights.any(axis=1)
        width = weights.shape[1]
        return self.mixing("linear", columns[heard], width, weights=weights[heard], offset=offset)

    def adjust(
        self, columns: np.ndarray, covariates: np.ndarray, slopes: np.ndarray, centre: np.ndarray
    ) -> np.ndarray:
        heard = slopes.any(axis=1)
        arrays = {"slopes": slopes[heard], "centre": centre[heard]}
        return self.one_by_one("adjust", columns, covariates[heard], **arrays)

    def _add(
        self, primitive: str, columns: np.ndarray, sources: list[frozenset[int]], arrays: dict
    ) -> np.ndarray:
        plain = {name: np.asarray(value) for name, value in arrays.items()}
        self.steps.append(Step(primitive, columns, plain))
        self._sources += sources
        return np.arange(len(self._sources) - len(sources), len(self._sources))
