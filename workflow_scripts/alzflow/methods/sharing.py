"""Lets the many clones made during cross-validation share large arrays and finished work."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

Value = TypeVar("Value")

# Enough for the fits and transforms of one outer fold.
MEMO_ENTRIES = 128


@dataclass(frozen=True, eq=False)
class Shared(Generic[Value]):
    """A parameter that `clone` passes on instead of copying."""

    value: Value

    def __sklearn_clone__(self) -> Self:
        return self


class Remembered(TransformerMixin, BaseEstimator):
    """Repeats no fit or transform that a clone has just done on the very same numbers.

    `memo` belongs to one `transformer`, whose parameters must not change: see `remembered`.
    """

    def __init__(self, transformer: Any, memo: Shared[OrderedDict], entries: int) -> None:
        self.transformer = transformer
        self.memo = memo
        self.entries = entries

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, ensure_all_finite=False)
        self.key_ = (_digest(X), tuple(y.tolist()))
        self.transformer_ = self._recall(self.key_, lambda: clone(self.transformer).fit(X, y))
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite=False)
        return self._recall((self.key_, _digest(X)), lambda: self.transformer_.transform(X)).copy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self.transformer).input_tags.allow_nan
        tags.target_tags.required = True
        return tags

    def _recall(self, key: tuple, compute: Callable[[], Value]) -> Value:
        memo = self.memo.value
        if key not in memo:
            memo[key] = compute()
            if len(memo) > self.entries:
                memo.popitem(last=False)
        return memo[key]


def remembered(transformer: Any, entries: int = MEMO_ENTRIES) -> Remembered:
    return Remembered(transformer, Shared(OrderedDict()), entries)


def _digest(X: np.ndarray) -> tuple:
    return X.shape, hashlib.sha256(np.ascontiguousarray(X).data).digest()
