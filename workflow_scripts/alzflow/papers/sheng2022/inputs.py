"""Some of a sample's blocks as one matrix, and the learned steps that make features of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from alzflow.cohort.regions import THICKNESS, VOLUME
from alzflow.errors import InputError
from alzflow.evaluation.engine import Column
from alzflow.methods.adjustment import CovariateAdjuster
from alzflow.methods.sharing import Remembered, remembered
from alzflow.methods.snp_filter import SnpFilter
from alzflow.papers.plan import Request, Unsupported
from alzflow.papers.sample import VISITS, VOXEL_BLOCKS
from alzflow.papers.sheng2022.names import OWN_REGIONS, SNP

IMAGING = "imaging"
_FREESURFER_NAMES = frozenset((*THICKNESS, *VOLUME))


class Inputs:
    """Nothing here is fitted. `prepare` turns `matrix` into the columns `imaging`, then `snps`.

    Every block but `snp` belongs to the imaging modality.
    """

    def __init__(self, request: Request, blocks: Sequence[str]) -> None:
        sample, settings = request.sample, request.settings
        if voxels := set(blocks).intersection(VOXEL_BLOCKS):
            raise Unsupported(f"the selection takes tables, and {min(voxels)} is a block of voxels")
        self.imaging = [
            column for block in blocks if block != SNP for column in _regions(request, block)
        ]
        self.snps = sample.columns([SNP]) if SNP in blocks else []
        covariates = [Column(VISITS, name) for name in settings["covariates"] if self.imaging]
        chromosomes = sample.snps.get("chromosome", {})
        on_x = [at for at, snp in enumerate(self.snps) if chromosomes.get(snp.feature) == "X"]
        sex = [Column(VISITS, "sex")] if on_x else []
        self.columns = list(dict.fromkeys([*self.imaging, *self.snps, *covariates, *sex]))
        self.matrix = sample.matrix(self.columns)

        places = {column: at for at, column in enumerate(self.columns)}
        parts: list[tuple[str, Any, np.ndarray]] = []
        if self.imaging:
            adjuster = CovariateAdjuster(len(covariates), request.protocol == "nested")
            parts.append(
                (IMAGING, adjuster, np.array([*map(places.get, self.imaging + covariates)]))
            )
        if self.snps:
            _check_counts(sample.matrix(self.snps), self.snps)
            limits = {key: settings["snps"][key] for key in ("call_rate", "frequency")}
            checks = SnpFilter(
                **limits, hardy_weinberg=settings["snps"]["hardy_weinberg"], x_linked=tuple(on_x)
            )
            coding = make_pipeline(checks, MinMaxScaler())
            parts.append((SNP, coding, np.array([*map(places.get, self.snps + sex)])))
        self.prepare = shared_in_fold(ColumnTransformer(parts), request)


def shared_in_fold(transformer: Any, request: Request) -> Remembered:
    """Room for one outer fold: a fit and two transforms for itself and for each inner fold."""
    return remembered(transformer, 3 * (request.settings["inner_folds"] + 1))


def _regions(request: Request, block: str) -> list[Column]:
    """A block with names of the user's own is taken whole."""
    columns = request.sample.columns([block])
    if block == OWN_REGIONS or all(column.feature in _FREESURFER_NAMES for column in columns):
        skipped = request.settings["skip_regions"]
        return [column for column in columns if column.feature not in skipped] or columns
    return columns


def _check_counts(counts: np.ndarray, snps: Sequence[Column]) -> None:
    if len(outside := np.argwhere((counts < 0) | (counts > 2))):
        row, column = outside[0]
        raise InputError(
            f"The column {snps[column].feature} of the block snp has the value "
            f"{counts[row, column]:g}. In the sheet, give each SNP as a count of one allele, from "
            "0 to 2, and leave a missing call empty."
        )
