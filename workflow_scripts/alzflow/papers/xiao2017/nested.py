"""The nested protocol: clusters, ranking, subset and tuning all come from the training fold."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from alzflow.evaluation.engine import Model
from alzflow.evaluation.folds import Fold
from alzflow.methods.clusters import ClusterVolumes
from alzflow.methods.covariance_rfe import CovarianceRfeSvm
from alzflow.methods.svm_grid import GridSvm
from alzflow.methods.tuning import InnerFold
from alzflow.papers.plan import Experiment, Findings, Plan, Request, Watched
from alzflow.papers.xiao2017 import names
from alzflow.papers.xiao2017.inputs import Inputs, fitted_clusters, linear_c, svm_grid
from alzflow.papers.xiao2017.maps import cluster_findings


def plan_nested(request: Request) -> Plan:
    settings = request.settings
    inputs = Inputs(request, settings["vbm"]["covariates"])
    sets, everything = inputs.feature_sets, names.combination(inputs.blocks)
    prepare = {name: inputs.preparation(blocks) for name, blocks in sets.items()}
    grid = svm_grid(request)
    tuning = {"folds": settings["inner_folds"], "random_state": request.seed}
    ks, c = settings["selection"]["k"], linear_c(request)
    proposed = CovarianceRfeSvm(prepare[everything], ks, c, grid, **tuning)
    record = _Record(request, inputs)

    def model(features: str, name: str, estimator: Any, **extras: Any) -> Model:
        blocks = sets[features]
        matrix, columns = inputs.matrix(blocks), inputs.columns(blocks)
        return Model(features, name, estimator, matrix, columns=columns, **extras)

    if request.quick:
        models = [model(everything, names.PROPOSED, proposed, headline=True)]
    else:
        reduced = make_pipeline(
            prepare[everything], PCA(settings["pca_variance"], svd_solver="full")
        )
        two_kernels = GridSvm(prepare[everything], svm_grid(request, multikernel=True), **tuning)
        models = [
            *(model(name, names.PLAIN, GridSvm(prepare[name], grid, **tuning)) for name in sets),
            model(everything, names.PCA, GridSvm(reduced, grid, **tuning)),
            model(everything, names.MULTIKERNEL, two_kernels),
            model(
                everything,
                names.PROPOSED,
                proposed,
                headline=True,
                variants=lambda fitted: {names.with_k(k): fitted.with_k(k) for k in fitted.k},
                watch=record.watch,
            ),
        ]
    return Plan([Experiment(models, request.outer_folds())], record.findings)


class _InFold(NamedTuple):
    choice: dict[str, Any]
    sizes: list[int]
    selected: list[str]
    events: list[str]
    # A bit for each voxel: whether it lay in a cluster.
    voxels: np.ndarray | None


class _Record:
    """What each outer fold chose. It is only ever drawn, and feeds back into no fit."""

    def __init__(self, request: Request, inputs: Inputs) -> None:
        self.request = request
        self.inputs = inputs

    def watch(self, fitted: CovarianceRfeSvm, fold: Fold, matrix: np.ndarray) -> _InFold:
        labels = np.searchsorted(fitted.classes_, self.request.sample.labels)
        ordered = fitted.prepared(matrix)[:, fitted.subsets_[fitted.k_].order]
        train = np.isin(np.arange(len(labels)), fold.train)
        choice = {
            "k": fitted.k_,
            "size": len(fitted.selected_),
            "inner": fitted.inner_scores_[list(fitted.k).index(fitted.k_)].round(4).tolist(),
            "outer": np.round(fitted.curve(InnerFold(ordered, train), labels), 4).tolist(),
        }
        selected = np.array(self.inputs.feature_names)[fitted.selected_].tolist()
        if not self.request.sample.vbm:
            return _InFold(choice, fitted.sizes_, selected, [], None)
        clusters = fitted_clusters(fitted.prepare_)
        voxels = np.packbits(clusters.labels_ > 0)
        return _InFold(choice, fitted.sizes_, selected, list(self._events(clusters)), voxels)

    def findings(self, watched: Watched) -> Findings:
        folds = watched[names.combination(self.inputs.blocks), names.PROPOSED]
        sample, total = self.request.sample, len(folds)
        selected = Counter(name for fold in folds for name in fold.selected)
        details = {
            "folds": self.request.folds,
            "repeats": self.request.repeats,
            "k": list(self.request.settings["selection"]["k"]),
            "sizes": folds[-1].sizes,
            "choices": [fold.choice for fold in folds],
            "selected": dict(selected.most_common()),
        }
        if not sample.vbm:
            return Findings(details)
        everyone = self.inputs.preparation(["vbm"]).fit(self.inputs.matrix(["vbm"]), sample.labels)
        clusters = fitted_clusters(everyone)
        in_cluster = np.zeros(len(clusters.labels_), np.float32)
        for fold in folds:
            in_cluster += np.unpackbits(fold.voxels, count=len(in_cluster))
        maps = cluster_findings(clusters, sample, in_cluster / total)
        covariates = enumerate(self.request.settings["vbm"]["covariates"])
        details["covariates"] = [
            name for at, name in covariates if at not in clusters.dropped_covariates_
        ]
        events = Counter(event for fold in folds for event in fold.events)
        notes = [f"In {n} of {total} folds, {event}." for event, n in events.items()]
        return Findings(details | maps.details, notes + maps.notes, maps.images)

    def _events(self, clusters: ClusterVolumes) -> Iterator[str]:
        covariates = self.request.settings["vbm"]["covariates"]
        for at, reason in clusters.dropped_covariates_.items():
            yield f"the covariate {covariates[at]} was dropped, because {reason}"
        found = clusters.labels_.max()
        if found == 0:
            yield "there was no cluster, so VBM gave no feature"
            return
        if not clusters.corrected_:
            yield "no voxel survived FDR, so the uncorrected threshold was used"
        if found < clusters.n_clusters:
            yield f"there were fewer than {clusters.n_clusters} clusters"
