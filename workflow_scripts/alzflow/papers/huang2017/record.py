"""What the outer folds chose. It is only ever drawn, and feeds back into no fit."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import nibabel as nib
import numpy as np

from alzflow.evaluation.folds import Fold
from alzflow.methods.batched_logistic import Training, fit_voxels
from alzflow.methods.hierarchy import SelectedVoxelLogistic, VoxelHierarchy
from alzflow.methods.hierarchy_levels import Setting
from alzflow.methods.voxel_series import VoxelSeries
from alzflow.papers.huang2017 import names
from alzflow.papers.huang2017.inputs import intensity_of
from alzflow.papers.huang2017.visit_counts import visit_counts
from alzflow.papers.plan import Findings, Request, Watched

# The count expected by chance is estimated on so many voxels, with so many shuffles in each fold.
CHANCE_VOXELS = 2048
CHANCE_SHUFFLES = 20


class _InFold(NamedTuple):
    choice: dict[str, Any]
    selected: list[int]
    by_chance: list[list[float]]
    # A bit for each voxel: whether it was selected.
    voxels: np.ndarray
    # By model, the level at which nothing passed.
    shortfalls: dict[str, str | None]


class Record:
    def __init__(
        self,
        request: Request,
        series: VoxelSeries,
        months: Sequence[int],
        variants: Mapping[str, Setting],
    ) -> None:
        self.request, self.series, self.months, self.variants = request, series, months, variants
        self.thresholds = sorted({setting.t_s for setting in variants.values()})

    def watch(self, fitted: VoxelHierarchy, fold: Fold, inputs: np.ndarray) -> _InFold:
        levels, confidence = fitted.levels_, fitted.selection_confidence_
        sizes = {"voxels": len(levels.voxels), "patches": len(levels.image_coef)}
        swept = {name: fitted.with_setting(one).levels_ for name, one in self.variants.items()}
        return _InFold(
            fitted.setting_._asdict() | sizes,
            [int(np.sum(confidence > t_s)) for t_s in self.thresholds],
            list(self._by_chance(fitted, fold, inputs[fold.train, 0].astype(int))),
            np.packbits(confidence > self.request.settings["t_s"]),
            {name: own.shortfall for name, own in ({names.PROPOSED: levels} | swept).items()},
        )

    def findings(self, watched: Watched) -> Findings:
        settings, mask = self.request.settings, intensity_of(self.request.sample).mask
        folds: list[_InFold] = watched[names.FEATURES, names.PROPOSED]
        by_chance = [row for fold in folds for row in fold.by_chance]
        counts = zip(
            self.thresholds,
            np.mean([fold.selected for fold in folds], axis=0).tolist(),
            np.mean(by_chance, axis=0).tolist(),
            np.quantile(by_chance, 0.95, axis=0).tolist(),
            strict=True,
        )
        details = {
            "months": list(self.months),
            "settings": {name: settings[name] for name in settings if name != "blocks"},
            "voxels": self.series.size,
            "voxel_mm": float(mask.spacing[0]),
            "choices": [fold.choice for fold in folds],
            "selection": [
                dict(zip(("t_s", "selected", "by_chance", "by_chance_high"), row, strict=True))
                for row in counts
            ],
            **visit_counts(self.request, self.series),
        }
        times_selected = np.zeros(self.series.size, np.float32)
        for fold in folds:
            times_selected += np.unpackbits(fold.voxels, count=self.series.size)
        frequency = nib.Nifti1Image(mask.filled(times_selected / len(folds)).data, mask.affine)
        return Findings(details, _shortfall_notes(watched), {"frequency": frequency})

    def _by_chance(
        self, fitted: VoxelHierarchy, fold: Fold, people: np.ndarray
    ) -> Iterator[list[float]]:
        """Count the voxels that are selected when the training labels mean nothing."""
        random = np.random.default_rng([self.request.seed, fold.repeat, fold.number])
        positive = self.request.sample.labels[fold.train] == fitted.classes_[1]
        voxel_c = self.request.settings["c"]["voxel"]
        values, scans = self._some_voxels
        for _ in range(CHANCE_SHUFFLES):
            training = Training(random.permutation(positive), fitted.balanced)
            fits = fit_voxels(values, scans[people], training, voxel_c, self.series.unit)
            shares = (np.mean(fits.confidence > t_s) for t_s in self.thresholds)
            yield [float(share * self.series.size) for share in shares]

    @cached_property
    def _some_voxels(self) -> tuple[np.ndarray, np.ndarray]:
        """A random sample of the voxels of every scan, and each person's rows in it."""
        size = self.series.size
        random = np.random.default_rng(self.request.seed)
        voxels = random.choice(size, min(CHANCE_VOXELS, size), replace=False)
        everyone = np.arange(len(self.series.scans))
        rows, scans = np.unique(self.series.selecting(everyone), return_inverse=True)
        return np.array([self.series.read(row, 0, size)[0, voxels] for row in rows[:, None]]), scans


def baseline_shortfall(fitted: VoxelHierarchy, *_: Any) -> str | None:
    return fitted.levels_.shortfall


def single_shortfall(fitted: SelectedVoxelLogistic, *_: Any) -> str | None:
    return None if len(fitted.voxels_) else "voxel"


def _shortfall_notes(watched: Watched) -> list[str]:
    folds = watched[names.FEATURES, names.PROPOSED]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for at, fold in enumerate(folds):
        others = {n: watched[names.FEATURES, n][at] for n in (names.BASELINE, names.SINGLE)}
        for name, level in (fold.shortfalls | others).items():
            if level:
                counts[level][name] += 1
    return [
        f"No {level} passed its threshold, so the prior was predicted, for "
        + "; ".join(f"{name} (in {count} of {len(folds)} folds)" for name, count in models.items())
        + "."
        for level, models in counts.items()
    ]
