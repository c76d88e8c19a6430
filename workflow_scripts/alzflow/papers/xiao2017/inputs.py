"""A sample's blocks as one matrix, and the learned steps that turn it into features."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from alzflow.evaluation.engine import Column
from alzflow.evaluation.tasks import Task
from alzflow.methods.clusters import ClusterVolumes
from alzflow.methods.sharing import Remembered, Shared, remembered
from alzflow.methods.svm_grid import SvmGrid
from alzflow.papers.plan import Request
from alzflow.papers.sample import VISITS
from alzflow.papers.xiao2017 import names

PAPER_PEOPLE = 170


class Inputs:
    """Nothing here is fitted. VBM enters as a row number of the voxel matrix, and covariates."""

    def __init__(self, request: Request, covariates: Sequence[str]) -> None:
        sample, vbm = request.sample, request.settings["vbm"]
        self.blocks = sample.blocks
        self._sample = sample
        self._columns = {block: sample.columns([block]) for block in self.blocks}
        self._names = {name: list(table.columns) for name, table in sample.tables.items()}
        if sample.vbm:
            self._columns["vbm"] += [Column(VISITS, name) for name in covariates]
            self._names["vbm"] = [f"cluster {n + 1}" for n in range(vbm["clusters"])]
            self._clusters = remembered(
                ClusterVolumes(
                    Shared(sample.vbm.mask),
                    Shared(sample.vbm.voxels),
                    n_covariates=len(covariates),
                    p=uncorrected_p(vbm, sample.task),
                    fdr=vbm["fdr"],
                    n_clusters=vbm["clusters"],
                )
            )

    @property
    def feature_sets(self) -> dict[str, list[str]]:
        """Each block alone, then all together, by name."""
        alone = {block: [block] for block in self.blocks}
        return alone | {names.combination(self.blocks): self.blocks}

    @property
    def feature_names(self) -> list[str]:
        return [f"{block}: {name}" for block in self.blocks for name in self._names[block]]

    def columns(self, blocks: Sequence[str]) -> list[Column]:
        return [column for block in blocks for column in self._columns[block]]

    def matrix(self, blocks: Sequence[str]) -> np.ndarray:
        return self._sample.matrix(self.columns(blocks))

    def preparation(self, blocks: Sequence[str]) -> Remembered:
        """Cluster volumes in place of the VBM columns, then imputation and scaling."""
        steps: list[Any] = [SimpleImputer(keep_empty_features=True), StandardScaler()]
        if "vbm" in blocks:
            widths = [len(self._columns[block]) for block in blocks]
            at = blocks.index("vbm")
            start, stop = sum(widths[:at]), sum(widths[: at + 1])
            parts = [
                ("before", "passthrough", slice(0, start)),
                ("vbm", self._clusters, slice(start, stop)),
                ("after", "passthrough", slice(stop, None)),
            ]
            steps.insert(0, ColumnTransformer(parts))
        return remembered(make_pipeline(*steps))


def uncorrected_p(vbm: Mapping[str, Any], task: Task) -> float:
    """The test is two-sided, so the classes' order does not matter. The user's entries are last."""
    by_classes = {frozenset(name.split(" vs ")): p for name, p in vbm["p_by_task"].items()}
    return by_classes.get(frozenset(task.name.split(" vs ")), vbm["p"])


def fitted_clusters(preparation: Remembered) -> ClusterVolumes:
    return preparation.transformer_[0].named_transformers_["vbm"].transformer_


def linear_c(request: Request) -> float:
    """The linear SVM's C. Beyond the paper's size it shrinks, so that the summed loss weighs the
    same against the margin; the solver's work would otherwise grow steeply."""
    return request.settings["selection"]["c"] * min(1, PAPER_PEOPLE / len(request.sample.labels))


def svm_grid(request: Request, multikernel: bool = False) -> SvmGrid:
    settings = request.settings
    return SvmGrid(
        tuple(settings["svm"]["c"]),
        tuple(settings["svm"]["gamma"]),
        degree=settings["polynomial_degree"] if multikernel else None,
        balanced=request.protocol == "nested",
    )
