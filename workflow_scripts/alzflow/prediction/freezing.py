"""Turns a fitted estimator into primitives. Each kind of estimator has one function here."""

from collections.abc import Sequence
from functools import singledispatch
from itertools import combinations
from typing import Any

import numpy as np
from numpy import ndarray as Columns
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomTreesEmbedding
from sklearn.feature_selection import SelectorMixin
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from alzflow.methods.adjustment import CovariateAdjuster
from alzflow.methods.clusters import ClusterVolumes
from alzflow.methods.combat import ComBat
from alzflow.methods.covariance_rfe import CovarianceRfeSvm
from alzflow.methods.early_fusion import EarlyFusion, FusionSvm
from alzflow.methods.hierarchy import VoxelHierarchy
from alzflow.methods.joint_selection import JointSparseSelector
from alzflow.methods.joint_svm import JointSelectionSvm
from alzflow.methods.sharing import Remembered
from alzflow.methods.snp_filter import SnpFilter
from alzflow.methods.svd_svm import SvdSvm
from alzflow.methods.svm_grid import GridSvm
from alzflow.prediction.primitives import Step
from alzflow.prediction.recorder import Recorder


def freeze(fitted: Any, width: int, classes: Sequence[str]) -> tuple[list[Step], list[int]]:
    """Steps that give the scores of `evaluation.metrics.score_columns`, and the inputs that can
    affect them."""
    record = Recorder(width)
    scores = _frozen(fitted, np.arange(width), record)
    order = [list(fitted.classes_).index(name) for name in classes]
    if len(classes) == 2:
        scores = record.rescale(scores, 1.0 if order[0] else -1.0)
    else:
        scores = record.rescale(scores[order])
    return record.steps, sorted(record.sources(scores))


@singledispatch
def _frozen(fitted: Any, x: Columns, record: Recorder) -> Columns:
    """Records a transformer's `transform` or a classifier's `decision_function` of the columns."""
    raise TypeError(f"A {type(fitted).__name__} cannot be saved: add it to {__name__}.")


@_frozen.register
def _(fitted: None, x: Columns, record: Recorder) -> Columns:
    return x


@_frozen.register
def _(fitted: Pipeline, x: Columns, record: Recorder) -> Columns:
    for _, step in fitted.steps:
        x = _frozen(step, x, record)
    return x


@_frozen.register
def _(fitted: ColumnTransformer, x: Columns, record: Recorder) -> Columns:
    parts = [
        x[at] if _passes_through(part) else _frozen(part, x[at], record)
        for _, part, at in fitted.transformers_
        if part != "drop" and len(x[at])
    ]
    return np.concatenate(parts)


def _passes_through(part: Any) -> bool:
    return isinstance(part, FunctionTransformer) and part.func is None


@_frozen.register
def _(fitted: Remembered, x: Columns, record: Recorder) -> Columns:
    return _frozen(fitted.transformer_, x, record)


@_frozen.register
def _(fitted: SelectorMixin, x: Columns, record: Recorder) -> Columns:
    return x[fitted.get_support()]


@_frozen.register
def _(fitted: SimpleImputer, x: Columns, record: Recorder) -> Columns:
    return record.rescale(x, fill=fitted.statistics_)


@_frozen.register
def _(fitted: StandardScaler, x: Columns, record: Recorder) -> Columns:
    return record.rescale(x, 1 / fitted.scale_, -fitted.mean_ / fitted.scale_)


@_frozen.register
def _(fitted: MinMaxScaler, x: Columns, record: Recorder) -> Columns:
    return record.rescale(x, fitted.scale_, fitted.min_)


@_frozen.register
def _(fitted: SnpFilter, x: Columns, record: Recorder) -> Columns:
    kept, flipped = fitted.support_, fitted.flipped_
    factor = np.where(flipped, -1.0, 1.0) * kept
    return record.rescale(x[: len(kept)], factor, 2.0 * flipped * kept, fitted.fill_ * kept)


@_frozen.register
def _(fitted: CovariateAdjuster, x: Columns, record: Recorder) -> Columns:
    features, covariates = np.split(x, [len(fitted.mean_)])
    adjusted = record.adjust(features, covariates, fitted.coef_, fitted.centre_)
    return record.rescale(adjusted, fitted.scale_, -fitted.mean_ * fitted.scale_, 0.0)


@_frozen.register
def _(fitted: ComBat, x: Columns, record: Recorder) -> Columns:
    """Its sites are numbered from 0 without a gap, as `papers.harmonising` does."""
    features, covariates, site = np.split(x.copy(), [len(fitted.intercept_), len(x) - 1])
    own = np.concatenate(fitted.groups or [range(len(features))])
    slopes, centre, mean = fitted.coef_[:, own], fitted.covariate_means_, fitted.intercept_[own]
    shift, scale = (array[np.ix_(fitted.batches_, own)] for array in (fitted.shift_, fitted.scale_))
    rest = record.adjust(features[own], covariates, slopes, centre)
    offset = mean - (mean + shift) / scale
    rest = record.one_by_one("by_site", rest, site, factor=1 / scale, offset=offset)
    features[own] = record.adjust(rest, covariates, -slopes, centre)
    return features


@_frozen.register
def _(fitted: ClusterVolumes, x: Columns, record: Recorder) -> Columns:
    sizes = np.bincount(fitted.labels_, minlength=fitted.n_clusters + 1)
    voxels = np.argsort(fitted.labels_, kind="stable")[sizes[0] :]
    return record.mixing("voxel_sums", x[:1], fitted.n_clusters, voxels=voxels, sizes=sizes[1:])


@_frozen.register
def _(fitted: JointSparseSelector, x: Columns, record: Recorder) -> Columns:
    heard = fitted.weights_ != 0
    # A column without weight is zero, and so asks nothing of a new study.
    zeros = record.linear(x[:0], np.zeros((0, len(heard))))
    zeros[heard] = record.rescale(x[fitted.selected_[heard]], fitted.weights_[heard])
    return zeros


@_frozen.register
def _(fitted: RandomTreesEmbedding, x: Columns, record: Recorder) -> Columns:
    low, high = map(np.vstack, zip(*(_leaves(t.tree_) for t in fitted.estimators_), strict=True))
    return record.mixing("boxes", x, len(low), low=low, high=high)


def _leaves(tree: Any) -> tuple[np.ndarray, np.ndarray]:
    """The corners of each leaf's box. A node comes before its children."""
    high = np.full((tree.node_count, tree.n_features), np.inf)
    low, splits = -high, tree.children_left >= 0
    for node in np.flatnonzero(splits):
        left, right = children = [tree.children_left[node], tree.children_right[node]]
        low[children], high[children] = low[node], high[node]
        high[left, tree.feature[node]] = low[right, tree.feature[node]] = tree.threshold[node]
    return low[~splits], high[~splits]


@_frozen.register
def _(fitted: EarlyFusion, x: Columns, record: Recorder) -> Columns:
    scaled = _frozen(fitted.scaler_, x, record)
    return np.concatenate([_frozen(trees, scaled[at], record) for at, trees in fitted.parts_])


@_frozen.register
def _(fitted: SVC, x: Columns, record: Recorder) -> Columns:
    points, duals = fitted.support_vectors_, _duals_by_pair(fitted)
    if fitted.kernel == "linear" or (fitted.kernel == "poly" and fitted.degree == 1):
        # The support vectors, which are training people, are then not kept.
        gamma = 1 if fitted.kernel == "linear" else fitted.gamma
        margins = record.linear(x, gamma * points.T @ duals, fitted.intercept_)
    else:
        margins = record.linear(_kernel(fitted, x, record), duals, fitted.intercept_)
    count = len(fitted.classes_)
    return margins if count == 2 else record.mixing("votes", margins, count, classes=count)


def _kernel(svm: SVC, x: Columns, record: Recorder) -> Columns:
    points = svm.support_vectors_
    if svm.kernel == "rbf":
        return record.mixing("gaussian_kernel", x, len(points), points=points, gamma=svm.gamma)
    products = record.linear(x, svm.gamma * points.T)
    primitive, arrays = {"poly": ("power", {"degree": svm.degree}), "sigmoid": ("tanh", {})}[
        svm.kernel
    ]
    return record.one_by_one(primitive, products, x[:0], **arrays)


def _duals_by_pair(svm: SVC) -> np.ndarray:
    """Support vectors by pairs of classes. `dual_coef_` has a row for each of the other classes."""
    of_class = np.repeat(np.arange(len(svm.classes_)), svm.n_support_)
    return np.column_stack(
        [
            (of_class == one) * svm.dual_coef_[other - 1]
            + (of_class == other) * svm.dual_coef_[one]
            for one, other in combinations(range(len(svm.classes_)), 2)
        ]
    )


@_frozen.register
def _(fitted: GridSvm, x: Columns, record: Recorder) -> Columns:
    return _frozen(fitted.svm_, _frozen(fitted.prepare_, x, record), record)


@_frozen.register
def _(fitted: CovarianceRfeSvm, x: Columns, record: Recorder) -> Columns:
    return _frozen(fitted.svm_, _frozen(fitted.prepare_, x, record)[fitted.selected_], record)


@_frozen.register
def _(fitted: JointSelectionSvm, x: Columns, record: Recorder) -> Columns:
    for step in (fitted.prepare_, fitted.selector_, fitted.svm_):
        x = _frozen(step, x, record)
    return x


@_frozen.register
def _(fitted: SvdSvm, x: Columns, record: Recorder) -> Columns:
    return _frozen(fitted.svm_, record.linear(x, fitted.weights_, fitted.offset_), record)


@_frozen.register
def _(fitted: FusionSvm, x: Columns, record: Recorder) -> Columns:
    fused = record.rescale(_frozen(fitted.fusion_, x, record), fitted.factors_)
    return _frozen(fitted.classifier_, fused, record)


@_frozen.register
def _(fitted: VoxelHierarchy, x: Columns, record: Recorder) -> Columns:
    levels = fitted.levels_
    return record.mixing(
        "patches",
        x,
        1,
        voxels=levels.voxels,
        voxel_weights=levels.voxel_coef,
        voxel_offset=levels.voxel_intercept,
        patch=levels.patch,
        patch_weights=levels.patch_coef,
        patch_offset=levels.patch_intercept,
        weights=levels.image_coef,
        offset=levels.image_intercept,
    )
