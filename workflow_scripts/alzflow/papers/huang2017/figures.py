"""Figures 3 and S1: the ROC curves, and where the selected voxels lie."""

from collections.abc import Sequence

import nibabel as nib
import numpy as np
from scipy.ndimage import gaussian_filter

from alzflow.papers.comparison import Comparison
from alzflow.papers.curves import mean_roc
from alzflow.papers.exhibits import SOURCE_TITLES, Axes, BrainFigure, BrainMap, Chart, Marks
from alzflow.papers.huang2017 import names
from alzflow.papers.huang2017.printed import printed_scores

ABLATIONS = {names.BASELINE: "Baseline visit", names.SINGLE: "Single classifier"}
# The slices go through the densest patch of selected voxels, and not through a stray one.
PEAK_SMOOTHING_MM = 4


def roc_figure(comparisons: Sequence[Comparison], caveat: str) -> Chart:
    panels = [_roc_panel(each, ablation) for each in comparisons for ablation in ABLATIONS]
    caption = (
        "ROC curves, averaged over the outer folds, of the untuned longitudinal hierarchy (solid) "
        "against the baseline visit alone and against a single classifier (dashed). Where the "
        "paper has the task and parameters, diamonds mark its sensitivity and specificity; the "
        f"higher one is the longitudinal hierarchy's. {caveat}"
    )
    return Chart("3", caption.strip(), panels, row_inches=3.4)


def _roc_panel(each: Comparison, ablation: str) -> Axes:
    marks = []
    for source, fit in each.ran.items():
        for kind, model, title in (
            ("line", names.FIXED, "full method"),
            ("dashed", ablation, "ablation"),
        ):
            rates = mean_roc(fit, names.FEATURES, model)
            marks.append(Marks(kind, f"{SOURCE_TITLES[source]}, {title}", *rates, source))  # type: ignore[arg-type]
    points = [printed_scores(each, names.FEATURES, model) for model in (names.FIXED, ablation)]
    if all(points):
        x = [1 - point["specificity"] / 100 for point in points]
        y = [point["sensitivity"] / 100 for point in points]
        marks.append(Marks("dots", SOURCE_TITLES["printed"], x, y, "printed"))
    return Axes(
        f"{ABLATIONS[ablation]}, {each.task.name}",
        "1 \N{MINUS SIGN} specificity",
        "Sensitivity",
        marks,
        "diagonal",
        x_limits=(-0.02, 1.02),
        y_limits=(-0.02, 1.02),
    )


def voxel_figure(each: Comparison, number: str) -> BrainFigure:
    maps = []
    for fit in each.fits:
        share = nib.Nifti1Image.from_filename(fit.image("frequency"))
        percent = 100 * share.get_fdata(dtype=np.float32)
        image = nib.Nifti1Image(percent, share.affine)
        maps.append(BrainMap(SOURCE_TITLES[fit.protocol], "% of folds", image, 100, signed=False))
    details = each.fits[-1].details
    density = gaussian_filter(percent, PEAK_SMOOTHING_MM / details["voxel_mm"])
    peak = nib.affines.apply_affine(share.affine, np.unravel_index(density.argmax(), density.shape))
    caption = (
        f"How often each voxel was selected, {each.task.name}: the share of outer folds in which "
        f"its confidence was above t_s = {details['settings']['t_s']:g}. The folds share most of "
        "their training people, so a voxel that passes by chance tends to pass in many. Table S1 "
        "has the count expected by chance."
    )
    background = each.results.resources / "template" / "t1_1mm.nii.gz"
    return BrainFigure(number, caption, background, [peak.tolist()] if percent.any() else [], maps)
