"""The proposed method and its comparators, unfitted, as both protocols use them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.decomposition import KernelPCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from alzflow.methods.joint_selection import JointSparseSelector
from alzflow.methods.joint_svm import JointSelectionSvm
from alzflow.methods.logistic_rfe import LogisticRfe
from alzflow.methods.neighbours import WeightedNeighbours
from alzflow.papers.plan import Request
from alzflow.papers.sheng2022 import names
from alzflow.papers.sheng2022.inputs import IMAGING, Inputs, shared_in_fold

# As many SNPs pass the filter as there are imaging features. With none, the paper's number do.
PAPER_REGIONS = 95


@dataclass(frozen=True)
class Method:
    """A way to select from the prepared `inputs`: the joint selection, or else a `reducer`."""

    features: str
    name: str
    inputs: Inputs
    joint: JointSelectionSvm | None = None
    reducer: ColumnTransformer | None = None


def methods(request: Request) -> Iterator[Method]:
    """The headline comes first."""
    *alone, (everything, blocks) = names.feature_sets(request.sample.blocks).items()
    whole = Inputs(request, blocks)
    n_snps = request.settings["snps"]["keep"] or len(whole.imaging) or PAPER_REGIONS
    yield Method(everything, names.PROPOSED, whole, _joint(request, whole, n_snps))
    if request.quick:
        return
    if whole.snps:
        for key, title in names.OTHER_FILTERS.items():
            yield Method(
                everything, names.variant(title), whole, _joint(request, whole, n_snps, key)
            )
    sets = {name: Inputs(request, of) for name, of in alone}
    for features, inputs in sets.items():
        yield Method(features, names.PROPOSED, inputs, _joint(request, inputs, n_snps))
    # Figure 2 sets imaging alone beside both modalities.
    compared = {name: inputs for name, inputs in sets.items() if inputs.imaging}
    for name, reducers in _reducers(request).items():
        for features, inputs in (compared | {everything: whole}).items():
            split = len(inputs.imaging)
            columns = {IMAGING: slice(0, split), names.SNP: slice(split, split + len(inputs.snps))}
            parts = [(key, reducers[key], at) for key, at in columns.items() if at.stop > at.start]
            yield Method(features, name, inputs, reducer=ColumnTransformer(parts))


def other_classifiers(request: Request) -> dict[str, Any]:
    """Those of Table 2, which take the place of the SVM after the joint selection."""
    if request.quick:
        return {}
    settings, balanced = request.settings, request.protocol == "nested"
    of_trees = {"class_weight": "balanced" if balanced else None, "random_state": request.seed}
    return {
        names.variant(names.KNN): WeightedNeighbours(settings["neighbours"], balanced),
        names.variant(names.TREE): DecisionTreeClassifier(**of_trees),
        names.variant(names.ENSEMBLE): RandomForestClassifier(settings["trees"], **of_trees),
    }


def _joint(
    request: Request, inputs: Inputs, n_snps: int, snp_filter: str = "fisher"
) -> JointSelectionSvm:
    settings, selection = request.settings, request.settings["selection"]
    selector = JointSparseSelector(
        len(inputs.imaging),
        (selection["imaging"], selection["genetic"]),
        n_snps,
        snp_filter,
        balanced=request.protocol == "nested",
    )
    return JointSelectionSvm(
        inputs.prepare,
        selector,
        tuple(selection["gamma1"]),
        tuple(selection["gamma2"]),
        tuple(settings["c"]),
        settings["inner_folds"],
        request.seed,
    )


def _reducers(request: Request) -> dict[str, dict[str, Any]]:
    """For each modality apart. The imaging one serves two models, and is fitted once."""
    selection, balanced = request.settings["selection"], request.protocol == "nested"
    keep = {IMAGING: selection["imaging"], names.SNP: selection["genetic"]}
    return {
        names.LR_RFE: {
            key: shared_in_fold(LogisticRfe(count, balanced=balanced), request)
            for key, count in keep.items()
        },
        names.KERNEL_PCA: {
            key: KernelPCA(count, kernel="rbf", eigen_solver="dense") for key, count in keep.items()
        },
    }
