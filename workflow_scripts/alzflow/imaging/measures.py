"""The numbers by which a processed scan is judged, and its volumes."""

import numpy as np

from alzflow.imaging.artefacts import edge_widths_mm, ghosting
from alzflow.imaging.chain import BRIGHTEST, Processed
from alzflow.imaging.missing import void_ml
from alzflow.imaging.outputs import TISSUES
from alzflow.imaging.peeling import peeled
from alzflow.imaging.reference import FAR_MM
from alzflow.imaging.skull import CENTRE_MM, is_vault
from alzflow.imaging.template import PRIOR_STEPS, Template
from alzflow.imaging.volume import transform_points

COVERAGE_GRID_MM = 4
SULCUS_MM = 5
# Tissue is this share of a voxel, and in the template this share of the brightest.
SOLID_SHARE, TEMPLATE_TISSUE = 0.9, 0.55
SKULL_GRID_MM = 2
# Levels of the smoothed mask, about 7 and 18 mm inside it, and the longest way out from there.
DEPTH_SIGMA_MM, SHALLOW, DEEP, DEEP_MM = 10, 0.7, 0.93, 36
# In units of white matter, how much darker than what lies behind it. The fluid before an atrophied
# gyrus is seldom so much darker.
DARK_LAYER = 0.4


def quality_measures(scan: Processed, template: Template, spacing_mm: float) -> dict[str, float]:
    left, stretches, right = np.linalg.svd(scan.matrix[:3, :3])
    inside = scan.warp.pull(template.reference.closeness).data > FAR_MM - 0.1
    brain = scan.mask.filled(scan.tissues.intensity).cropped(scan.mask.box())
    widths_mm = edge_widths_mm(brain)
    measures = {
        "similarity": _similarity(scan, template),
        "drift_mm": np.linalg.norm(scan.warp.shifts[:, inside].mean(axis=1)),
        "outside_skull": _outside_skull(scan),
        "coverage": _coverage(scan, template),
        "void_ml": void_ml(scan, template),
        # At the template's size, since a larger brain has wider folds.
        "blur_mm": widths_mm.max() * np.cbrt(stretches.prod()) - spacing_mm,
        "uneven_blur": widths_mm.max() / widths_mm.min(),
        "ghosting": ghosting(scan.corrected, scan.fraction(TISSUES.index("WM"))),
        "contrast_to_noise": (1 - scan.tissues.grey_level) / scan.tissues.noise,
        "mask_ml": scan.mask.total_ml,
        "stretch": stretches.max() / stretches.min(),
        "tilt": np.degrees(np.arccos(np.clip((np.trace(left @ right) - 1) / 2, -1, 1))),
        "folding": np.mean(scan.warp.jacobian().data[inside] <= 0),
    }
    return {name: round(float(np.nan_to_num(value)), 4) for name, value in measures.items()}


def _similarity(scan: Processed, template: Template) -> float:
    """Of grey and white matter alone, so that fluid in their place does not count.

    It is judged through the stiff, coarse warp, since the fine one can disguise a wrong fit.
    """
    grid, solid = scan.coarse.grid, 1 - scan.tissues.fractions[0]
    share, seen = (
        scan.mask.filled(values.astype(np.float32)).moved(scan.matrix).reduced(grid).data
        for values in (solid, np.minimum(scan.tissues.intensity, BRIGHTEST))
    )
    expected = scan.coarse.pull(template.reference.t1.antialiased(grid)).data
    both = (share > SOLID_SHARE) & (expected > TEMPLATE_TISSUE * expected.max())
    return np.corrcoef(seen[both], expected[both])[0, 1] if both.sum() > 1 else 0


def _outside_skull(scan: Processed) -> float:
    """The share of the tissue at the mask's top that a dark layer parts from the brain's depths."""
    grid = scan.mask.cropped(scan.mask.box()).padded(DEPTH_SIGMA_MM).grid(SKULL_GRID_MM)
    head, mask = scan.corrected.reduced(grid), scan.mask.reduced(grid)
    depth = mask.smoothed(DEPTH_SIGMA_MM).data
    behind = head.data - peeled(head, depth, depth > DEEP, DEEP_MM) > DARK_LAYER
    tissue = head.data > (scan.tissues.fluid_level + scan.tissues.grey_level) / 2
    rim = grid.like((mask.data > 0.5) & (depth < SHALLOW) & tissue)
    vault = is_vault(transform_points(scan.matrix, rim.points()) - np.reshape(CENTRE_MM, (3, 1)))
    return behind[rim.data][vault].sum() / max(vault.sum(), 1)


def _coverage(scan: Processed, template: Template) -> float:
    """Judged through the affine fit, since the warp squeezes the template into what is left."""
    grid = template.reference.t1.grid(COVERAGE_GRID_MM)
    solid = template.priors.gm.resampled(grid).data + template.priors.wm.resampled(grid).data
    points = transform_points(
        np.linalg.inv(scan.matrix), grid.like(solid > PRIOR_STEPS / 2).points()
    )
    in_view = scan.mask.like(np.ones(scan.mask.shape, np.uint8)).sample(points) > 0
    # Stripping also blanks wide sulci, so signal counts from a little way off.
    offsets = SULCUS_MM * np.vstack([np.eye(3), -np.eye(3)])[:, :, None]
    signal = np.any([scan.corrected.sample(points + offset) > 0 for offset in offsets], axis=0)
    return float(np.mean(in_view & signal))


def volumes_ml(scan: Processed) -> dict[str, float | None]:
    totals = scan.tissues.fractions.sum(axis=1, dtype=np.float64) * scan.mask.voxel_ml
    volumes = dict(zip(map(str.lower, TISSUES), totals.tolist(), strict=True))
    volumes = {"icv": scan.icv_ml, "brain": volumes["gm"] + volumes["wm"], **volumes}
    return {name: value and round(value, 2) for name, value in volumes.items()}
