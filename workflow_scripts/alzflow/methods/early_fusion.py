"""Blocks of features side by side, the small ones lifted by random trees so that they count."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.ensemble import RandomTreesEmbedding
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from alzflow.methods.svd_svm import SvdSvm


class EarlyFusion(TransformerMixin, BaseEstimator):
    """Fills gaps with the mean, standardises, embeds each small block, and concatenates.

    Parameters
    ----------
    blocks : sequence of str or None
        The block of each column. None makes all columns one block.
    embedding : transformer or None
        Fitted anew to each small block; its output must be dense. None is a
        `RandomTreesEmbedding` of 30 trees, with a fixed seed.
    max_embedded : int
        A block of at most so many columns is small.

    Attributes
    ----------
    scaler_ : Pipeline
        A `SimpleImputer` and a `StandardScaler`, applied to all columns first.
    parts_ : list of (ndarray, transformer or None)
        Each block's columns and its fitted embedding, in the order of the output.
    embedded_ : ndarray of bool
        Which columns of the output come from an embedding.
    """

    def __init__(
        self, blocks: Sequence[str] | None = None, embedding: Any = None, max_embedded: int = 10
    ) -> None:
        self.blocks = blocks
        self.embedding = embedding
        self.max_embedded = max_embedded

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        blocks = np.zeros(X.shape[1]) if self.blocks is None else np.asarray(self.blocks)
        if len(blocks) != X.shape[1]:
            raise ValueError(f"`blocks` names {len(blocks)} columns, and X has {X.shape[1]}.")
        self.scaler_ = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        scaled = self.scaler_.fit_transform(X)
        self.parts_ = []
        for block in dict.fromkeys(blocks):
            columns = np.flatnonzero(blocks == block)
            small = len(columns) <= self.max_embedded
            embedding = self._new_embedding().fit(scaled[:, columns], y) if small else None
            self.parts_.append((columns, embedding))
        lifted = self._lift(scaled)
        embedded = [embedding is not None for _, embedding in self.parts_]
        self.embedded_ = np.repeat(embedded, [part.shape[1] for part in lifted])
        return np.hstack(lifted)

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return np.hstack(self._lift(self.scaler_.transform(X)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _new_embedding(self) -> Any:
        if self.embedding is None:
            return RandomTreesEmbedding(30, sparse_output=False, random_state=0)
        return clone(self.embedding)

    def _lift(self, scaled: np.ndarray) -> list[np.ndarray]:
        return [
            scaled[:, columns] if embedding is None else embedding.transform(scaled[:, columns])
            for columns, embedding in self.parts_
        ]


class FusionSvm(ClassifierMixin, BaseEstimator):
    """`EarlyFusion` and then `SvdSvm`, with the weight of the embedded blocks tuned as well.

    Doubling the weight gives those blocks as much say in the SVD as four times the trees would.
    The fusion uses no label, and is fitted once, before the inner folds.

    Parameters
    ----------
    fusion : EarlyFusion or None
        None is `EarlyFusion()`.
    classifier : SvdSvm or None
        None is `SvdSvm()`.
    weights : sequence of float
        Candidate factors for the embedded columns. Unused if all columns are embedded, or none.

    Attributes
    ----------
    fusion_ : EarlyFusion
    weight_ : float
        The weight whose classifier has the best inner score, or 1 if there was no choice.
    factors_ : ndarray
        `weight_` for an embedded column, and 1 for any other.
    classifier_ : SvdSvm
        Fitted to `fusion_.transform(X) * factors_`.
    """

    def __init__(
        self,
        fusion: EarlyFusion | None = None,
        classifier: SvdSvm | None = None,
        weights: Sequence[float] = (1, 5),
    ) -> None:
        self.fusion = fusion
        self.classifier = classifier
        self.weights = weights

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
        self.fusion_ = clone(self.fusion or EarlyFusion())
        fused, embedded = self.fusion_.fit_transform(X, y), self.fusion_.embedded_
        weights = self.weights if embedded.any() and not embedded.all() else [1]
        factors = {weight: np.where(embedded, weight, 1.0) for weight in weights}
        fits = {
            weight: clone(self.classifier or SvdSvm()).fit(fused * factors[weight], y)
            for weight in weights
        }
        self.weight_ = max(weights, key=lambda weight: fits[weight].best_score_)
        self.factors_, self.classifier_ = factors[self.weight_], fits[self.weight_]
        self.classes_ = self.classifier_.classes_
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.classifier_.decision_function(features)

    def predict(self, X: Any) -> np.ndarray:
        features = self._features(X)
        return self.classifier_.predict(features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _features(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        return self.fusion_.transform(X) * self.factors_
