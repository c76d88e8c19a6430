"""A study's people and features, as either side of a prediction reads them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from alzflow.cohort.index import Visit
from alzflow.features.intensity import IntensityMatrix, read_intensity
from alzflow.features.vbm import VbmMatrix, read_vbm_matrix
from alzflow.files import read_json
from alzflow.papers.baseline import read_baseline, read_visits
from alzflow.papers.sample import CODES, ROW, VOXEL_BLOCKS
from alzflow.prediction.card import COVARIATES, Origins
from alzflow.prediction.checks import Features
from alzflow.prediction.origins import with_freesurfer_version
from alzflow.prediction.primitives import VoxelReader


@dataclass(frozen=True)
class StudyData:
    """`surfaces` are the results of `run_freesurfer`. `scans` has each participant's images'
    fingerprints."""

    visits: Path
    blocks: Mapping[str, Path]
    origins: Origins
    surfaces: Sequence[Path] = ()
    scans: Mapping[str, Sequence[str]] = field(default_factory=dict)
    adni: bool = False
    simulated: bool = False

    @cached_property
    def histories(self) -> dict[str, list[Visit]]:
        found: dict[str, list[Visit]] = {}
        for visit in sorted(read_visits(self.visits), key=lambda v: (v.participant, v.month)):
            found.setdefault(visit.participant, []).append(visit)
        return found

    @cached_property
    def baselines(self) -> pd.DataFrame:
        return read_baseline(self.visits)

    @cached_property
    def sites(self) -> pd.Series:
        return self.baselines.reindex(columns=["site"])["site"].astype(object).fillna("")

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By block, numbers for each of `baselines`. Of voxels, that is the person's row."""
        covariates = self.baselines.reindex(columns=["age", "education", "icv", *CODES])
        tables = {COVARIATES: covariates.assign(**{n: covariates[n].map(CODES[n]) for n in CODES})}
        for block, path in self.blocks.items():
            if block in VOXEL_BLOCKS:
                people = getattr(self, block).participants
                tables[block] = pd.DataFrame({ROW: range(len(people))}, index=people)
            else:
                tables[block] = read_baseline(path)
        return {name: t.reindex(self.baselines.index).astype(float) for name, t in tables.items()}

    @cached_property
    def features(self) -> dict[str, Features]:
        return {
            block: table.astype(object).where(table.notna(), None).to_dict("list")
            for block, table in self.tables.items()
        }

    @cached_property
    def vbm(self) -> VbmMatrix:
        return read_vbm_matrix(self.blocks["vbm"])

    @cached_property
    def intensity(self) -> IntensityMatrix:
        return read_intensity(self.blocks["intensity"])

    def known_origins(self) -> Origins:
        versions = (read_json(file).get("version") for file in self.surfaces)
        return with_freesurfer_version(self.origins, next(filter(None, versions), None))

    def voxel_count(self, block: str) -> int:
        return int(self._mask(block)[0].sum())

    def grid(self, block: str) -> str:
        """The same if a voxel's number means the same place."""
        mask, affine = self._mask(block)
        place = [*mask.shape, *np.rint(1000 * affine).astype(int).ravel().tolist()]
        return hashlib.sha256(str(place).encode() + np.packbits(mask).tobytes()).hexdigest()

    def reader(self, block: str, months: Sequence[int]) -> VoxelReader:
        if block == "vbm":
            return lambda row, voxels: self.vbm.voxels[row, voxels][None]
        intensity = self.intensity
        people, width = intensity.participants, self.voxel_count(block)

        def read(row: int, voxels: np.ndarray) -> np.ndarray:
            scans = np.array(intensity.series(people[row], months))
            return intensity.read(scans, 0, width)[:, voxels] * intensity.step

        return read

    def _mask(self, block: str) -> tuple[np.ndarray, np.ndarray]:
        if block == "vbm":
            return self.vbm.mask, self.vbm.affine
        return self.intensity.mask.data, self.intensity.mask.affine
