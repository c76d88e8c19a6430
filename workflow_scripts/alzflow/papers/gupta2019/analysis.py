"""One model for each block and one for all of them, under either protocol."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import RandomTreesEmbedding

from alzflow.evaluation.engine import Model
from alzflow.evaluation.folds import Fold, make_folds
from alzflow.methods.early_fusion import EarlyFusion, FusionSvm
from alzflow.methods.sharing import remembered
from alzflow.methods.svd_svm import SvdSvm
from alzflow.methods.svm_grid import SvmGrid
from alzflow.papers.plan import Experiment, Findings, Plan, Request, Watched

MODEL_NAMES = {"rbf": "RBF SVM", "poly": "polynomial SVM", "sigmoid": "sigmoid SVM"}


def plan(request: Request) -> Plan:
    sample, settings = request.sample, request.settings
    nested, lift = request.protocol == "nested", settings["embedding"]
    grid = _grid(request)
    inner_folds = settings["inner_folds"] if nested else settings["published"]["folds"]
    classifier = SvdSvm(settings["ranks"], grid, inner_folds, nested, request.seed)
    forest = RandomTreesEmbedding(
        lift["trees"], max_depth=lift["depth"], sparse_output=False, random_state=request.seed
    )
    # A block alone and the combination grow the same trees in a fold, so they share them.
    embedding = forest if request.quick else remembered(forest)

    def model(blocks: Sequence[str]) -> Model:
        columns, headline = sample.columns(blocks), blocks == sample.blocks
        fusion = EarlyFusion([column.block for column in columns], embedding, lift["max_columns"])
        return Model(
            "+".join(blocks),
            MODEL_NAMES[grid.kernel],
            FusionSvm(fusion, classifier, lift["weights"]),
            sample.matrix(columns),
            headline=headline,
            watch=_choice if headline else None,
            columns=columns,
            threshold_on_test=not nested,
        )

    alone = [] if request.quick or len(sample.blocks) == 1 else sample.blocks
    models = [*(model([block]) for block in alone), model(sample.blocks)]
    folds = request.outer_folds() if nested else _splits(request)

    def findings(watched: Watched) -> Findings:
        choices, surfaces = zip(*watched[models[-1].features, models[-1].name], strict=True)
        searched = {"c": list(grid.c), "gamma": list(grid.gamma)}
        surface = np.mean(surfaces, axis=0).round(4).tolist()
        return Findings(searched | {"choices": list(choices), "inner_scores": surface})

    return Plan([Experiment(models, folds)], findings)


def _grid(request: Request) -> SvmGrid:
    svm = request.settings["svm"]
    return SvmGrid(
        tuple(sorted(svm["c"])),
        tuple(sorted(svm["gamma"])),
        degree=svm["degree"] if svm["kernel"] == "poly" else None,
        balanced=request.protocol == "nested",
        kernel=svm["kernel"],
        relative=False,
    )


def _splits(request: Request) -> list[Fold]:
    """Random stratified splits, each holding out one part of the people."""
    sample, published = request.sample, request.settings["published"]
    parts = min(published["parts"], *sample.counts.values())
    repeats = 1 if request.quick else published["repeats"]
    folds = make_folds(sample.participants, sample.labels, parts, repeats, request.seed)
    return [fold for fold in folds if fold.number == 1]


def _choice(fitted: FusionSvm, *_: Any) -> tuple[dict[str, Any], np.ndarray]:
    """What a fold's search chose, and its scores. They are only drawn, and feed into no fit."""
    svm = fitted.classifier_
    choice = {
        "c": svm.c_,
        "gamma": svm.gamma_,
        "rank": svm.rank_,
        "weight": fitted.weight_,
        "score": round(svm.best_score_, 5),
    }
    return choice, svm.inner_scores_[svm.ranks_.index(svm.rank_)]
