"""The protocol as we read the paper. Its leaks are deliberate: all that is learned in this
module is learned before the folds are cut, from people who are later held out."""

from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from alzflow.evaluation.engine import Model
from alzflow.evaluation.folds import Fold, make_folds
from alzflow.methods.fast_svm import FastSvm
from alzflow.methods.rfe import forward_order, growing_kernels, rank_features, subset_sizes
from alzflow.methods.svm_grid import SvmGrid
from alzflow.papers.plan import Experiment, Findings, Plan, Request, Watched
from alzflow.papers.xiao2017 import names
from alzflow.papers.xiao2017.inputs import Inputs, fitted_clusters, linear_c, svm_grid
from alzflow.papers.xiao2017.maps import cluster_findings

SPLIT_PARTS = 4  # 3:1


def plan_published(request: Request) -> Plan:
    sample, settings = request.sample, request.settings
    labels = np.unique(sample.labels, return_inverse=True)[1]
    inputs = Inputs(request, covariates=())
    everything = names.combination(inputs.blocks)
    preparation = inputs.preparation(inputs.blocks)
    features = preparation.fit_transform(inputs.matrix(inputs.blocks), labels)
    grid = svm_grid(request)

    def stratified(folds: int, repeats: int) -> list[Fold]:
        folds = min(folds, *sample.counts.values())
        return make_folds(sample.participants, sample.labels, folds, repeats, request.seed)

    def model(of: str, name: str, values: np.ndarray, grid: SvmGrid = grid) -> Model:
        return Model(of, name, _tuned(grid, values, labels), values, name == names.PROPOSED)

    split = stratified(SPLIT_PARTS, 1)[0]
    ks, c = settings["selection"]["k"], linear_c(request)
    ranking = rank_features(features, labels, c, balanced=False)
    orders = [forward_order(features, ranking, k) for k in ks]
    sizes = subset_sizes(features.shape[1])
    training, test = np.stack(
        [_curves(features[:, order], labels, split, sizes, c, grid) for order in orders], axis=1
    )
    # Of equal sums, the smallest subset wins, and then the first K.
    both = (training + test).round(9)
    best_size, best_k = np.unravel_index(both.T.argmax(), both.T.shape)
    selected = orders[best_k][: sizes[best_size]]
    chosen = features[:, selected]

    published = settings["published"]
    folds = stratified(published["folds"], 1 if request.quick else published["repeats"])
    proposed = model(everything, names.PROPOSED, chosen)
    if request.quick:
        experiments = [Experiment([proposed], folds)]
    else:
        sets = {
            name: inputs.preparation(blocks).fit_transform(inputs.matrix(blocks), labels)
            for name, blocks in inputs.feature_sets.items()
        }
        components = PCA(settings["pca_variance"], svd_solver="full").fit_transform(features)
        comparators = [
            *(model(name, names.PLAIN, values) for name, values in sets.items()),
            model(everything, names.PCA, components),
            model(everything, names.MULTIKERNEL, features, svm_grid(request, multikernel=True)),
        ]
        on_split = _tuned(grid, chosen[split.train], labels[split.train])
        experiments = [
            Experiment([*comparators, proposed], folds),
            Experiment([Model(everything, names.TEST_PART, on_split, chosen)], [split]),
        ]

    def findings(_: Watched) -> Findings:
        details = {
            "folds": folds[-1].number,
            "repeats": folds[-1].repeat,
            "k": list(ks),
            "sizes": sizes,
            "training": training.tolist(),
            "test": test.tolist(),
            "best_size_by_k": both.argmax(axis=1).tolist(),
            "best_k": int(best_k),
            "selected": [inputs.feature_names[column] for column in selected],
        }
        notes = []
        if folds[-1].number < published["folds"]:
            notes.append(f"The smallest group allowed only {folds[-1].number} folds.")
        if not sample.vbm:
            return Findings(details, notes)
        maps = cluster_findings(fitted_clusters(preparation), sample)
        return Findings(details | maps.details, notes + maps.notes, maps.images)

    return Plan(experiments, findings)


def _tuned(grid: SvmGrid, features: np.ndarray, labels: np.ndarray) -> SVC:
    return grid.svc(*grid.best_by_leave_one_out(features, labels), features)


def _curves(
    ordered: np.ndarray,
    labels: np.ndarray,
    split: Fold,
    sizes: Sequence[int],
    c: float,
    grid: SvmGrid,
) -> np.ndarray:
    """Accuracy by subset size: the linear SVM's leave-one-out on the training part, and the
    tuned Gaussian SVM's on the test part."""
    train, test = ordered[split.train], ordered[split.test]
    known, hidden = labels[split.train], labels[split.test]
    linear = FastSvm(known, balanced=False)
    accuracies = []
    for size, kernel in zip(sizes, growing_kernels(train, sizes), strict=True):
        gaussian = _tuned(grid, train[:, :size], known).fit(train[:, :size], known)
        tested = np.mean(gaussian.predict(test[:, :size]) == hidden)
        accuracies.append((linear.leave_one_out_score(kernel, c), tested))
    return np.transpose(accuracies)
