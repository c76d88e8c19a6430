"""Puts ComBat ahead of any nested model, and says what was done about sites."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from alzflow.evaluation.engine import Column, Model
from alzflow.evaluation.folds import Fold
from alzflow.methods.combat import MIN_SITE_SIZE, ComBat
from alzflow.papers.plan import Request
from alzflow.papers.sample import VISITS, VOXEL_BLOCKS, Sample

KEPT = (Column(VISITS, "age"), Column(VISITS, "sex"))
# Its value is a position in `site_names`.
SITE = Column(VISITS, "site")


def site_names(sample: Sample) -> list[str]:
    """Sorted. People with no site count as one more, whose name is empty."""
    return sorted(set(_sites(sample)))


def harmonised(model: Model, request: Request) -> Model:
    """The model as a pipeline of `combat` and `model`, whose inputs end with age, sex and site.

    A model with nothing to harmonise is returned as it is.
    """
    sample = request.sample
    blocks = np.array([column.block for column in model.columns])
    groups = [
        np.flatnonzero(blocks == block).tolist()
        for block in request.sites.to_harmonise(sample.tables)
        if block in blocks
    ]
    if not groups:
        return model
    # Every site is the cohort's own, so one that a training fold lacks is merely small.
    combat = ComBat(len(KEPT), groups, pool_unseen=True)
    sites = pd.Index(site_names(sample)).get_indexer(_sites(sample))
    inner_watch, inner_variants = model.watch, model.variants

    def watch(fitted: Pipeline, fold: Fold, inputs: np.ndarray) -> Any:
        combat, behind = fitted["combat"], fitted["model"]
        return inner_watch(behind, fold, combat.transform(inputs)) if inner_watch else None

    def variants(fitted: Pipeline) -> dict[str, Any]:
        derived = inner_variants(fitted["model"]) if inner_variants else {}
        return {name: _behind(fitted["combat"], each) for name, each in derived.items()}

    return replace(
        model,
        estimator=_behind(combat, model.estimator),
        inputs=np.column_stack([model.inputs, sample.matrix(KEPT), sites]),
        columns=[*model.columns, *KEPT, SITE],
        watch=watch,
        variants=variants,
    )


def site_notes(request: Request) -> Iterator[str]:
    sample, sites = request.sample, request.sites
    if sites.hold_out:
        yield (
            f"Whole sites were held out: {len(site_names(sample))} sites in "
            f"{len(request.outer_folds())} folds, with no repeats."
        )
    if not sites.combat:
        return
    blocks = sites.to_harmonise(sample.tables)
    if blocks:
        sizes = [_sites(sample).iloc[fold.train].value_counts() for fold in request.outer_folds()]
        pooled = np.mean([n[n < MIN_SITE_SIZE].sum() / n.sum() for n in sizes])
        yield (
            f"ComBat was fitted to {', '.join(blocks)} in each training fold, keeping age and sex. "
            f"Sites with fewer than {MIN_SITE_SIZE} training people, {pooled:.0%} of the people, "
            f"were pooled{', so it changed nothing' * bool(pooled == 1)}."
        )
    if voxels := [block for block in sample.blocks if block in VOXEL_BLOCKS]:
        yield f"Voxels ({', '.join(voxels)}) were not harmonised."
    elif not blocks:
        yield "No block was one for ComBat to harmonise."


def _sites(sample: Sample) -> pd.Series:
    return sample.visits["site"].fillna("")


def _behind(combat: ComBat, estimator: Any) -> Pipeline:
    return Pipeline([("combat", combat), ("model", estimator)])
