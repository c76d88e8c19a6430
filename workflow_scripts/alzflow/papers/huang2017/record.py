"""What the outer folds chose. It is only ever drawn, and feeds back into no fit."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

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
from alzflow.papers.plan import Findings, Request

# The count expected by chance is estimated on so many voxels, with so many shuffles in each fold.
CHANCE_VOXELS = 2048
CHANCE_SHUFFLES = 20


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
        self.choices: list[dict[str, Any]] = []
        self.selected: list[list[int]] = []
        self.by_chance: list[list[float]] = []
        self.times_selected = np.zeros(series.size, np.float32)
        self.shortfalls: dict[str, Counter[str]] = defaultdict(Counter)

    def watch(self, fitted: VoxelHierarchy, fold: Fold, inputs: np.ndarray) -> None:
        levels, confidence = fitted.levels_, fitted.selection_confidence_
        sizes = {"voxels": len(levels.voxels), "patches": len(levels.image_coef)}
        self.choices.append(fitted.setting_._asdict() | sizes)
        self.selected.append([int(np.sum(confidence > t_s)) for t_s in self.thresholds])
        self.times_selected += confidence > self.request.settings["t_s"]
        self._shuffle(fitted, fold, inputs[fold.train, 0].astype(int))
        self._note(names.PROPOSED, levels.shortfall)
        for name, setting in self.variants.items():
            self._note(name, fitted.with_setting(setting).levels_.shortfall)

    def watch_baseline(self, fitted: VoxelHierarchy, *_: Any) -> None:
        self._note(names.BASELINE, fitted.levels_.shortfall)

    def watch_single(self, fitted: SelectedVoxelLogistic, *_: Any) -> None:
        self._note(names.SINGLE, None if len(fitted.voxels_) else "voxel")

    def findings(self) -> Findings:
        settings, mask, folds = (
            self.request.settings,
            intensity_of(self.request.sample).mask,
            len(self.choices),
        )
        counts = zip(
            self.thresholds,
            np.mean(self.selected, axis=0).tolist(),
            np.mean(self.by_chance, axis=0).tolist(),
            np.quantile(self.by_chance, 0.95, axis=0).tolist(),
            strict=True,
        )
        details = {
            "months": list(self.months),
            "settings": {name: settings[name] for name in settings if name != "blocks"},
            "voxels": self.series.size,
            "voxel_mm": float(mask.spacing[0]),
            "choices": self.choices,
            "selection": [
                dict(zip(("t_s", "selected", "by_chance", "by_chance_high"), row, strict=True))
                for row in counts
            ],
            **visit_counts(self.request, self.series),
        }
        notes = [
            f"No {level} passed its threshold, so the prior was predicted, for "
            + "; ".join(f"{name} (in {count} of {folds} folds)" for name, count in models.items())
            + "."
            for level, models in self.shortfalls.items()
        ]
        frequency = mask.filled(self.times_selected / folds)
        return Findings(details, notes, {"frequency": nib.Nifti1Image(frequency.data, mask.affine)})

    def _note(self, model: str, shortfall: str | None) -> None:
        if shortfall:
            self.shortfalls[shortfall][model] += 1

    def _shuffle(self, fitted: VoxelHierarchy, fold: Fold, people: np.ndarray) -> None:
        """Count the voxels that are selected when the training labels mean nothing."""
        random = np.random.default_rng([self.request.seed, fold.repeat, fold.number])
        positive = self.request.sample.labels[fold.train] == fitted.classes_[1]
        voxel_c = self.request.settings["c"]["voxel"]
        values, scans = self._some_voxels
        for _ in range(CHANCE_SHUFFLES):
            training = Training(random.permutation(positive), fitted.balanced)
            fits = fit_voxels(values, scans[people], training, voxel_c, self.series.unit)
            shares = (np.mean(fits.confidence > t_s) for t_s in self.thresholds)
            self.by_chance.append([float(share * self.series.size) for share in shares])

    @cached_property
    def _some_voxels(self) -> tuple[np.ndarray, np.ndarray]:
        """A random sample of the voxels of every scan, and each person's rows in it."""
        size = self.series.size
        random = np.random.default_rng(self.request.seed)
        voxels = random.choice(size, min(CHANCE_VOXELS, size), replace=False)
        everyone = np.arange(len(self.series.scans))
        rows, scans = np.unique(self.series.selecting(everyone), return_inverse=True)
        return np.array([self.series.read(row, 0, size)[0, voxels] for row in rows[:, None]]), scans
