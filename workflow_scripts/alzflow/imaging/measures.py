"""The numbers by which a processed scan is judged, and its volumes."""

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.chain import Processed
from alzflow.imaging.outputs import TISSUES
from alzflow.imaging.reference import FAR_MM
from alzflow.imaging.template import PRIOR_STEPS, Template
from alzflow.imaging.volume import transform_points
from alzflow.imaging.warp import Warp

COVERAGE_GRID_MM = 4
SULCUS_MM = 5


def quality_measures(scan: Processed, template: Template) -> dict[str, float]:
    left, stretches, right = np.linalg.svd(scan.matrix[:3, :3])
    measures = {
        "similarity": _similarity(scan, template),
        "coverage": _coverage(scan, template),
        "contrast_to_noise": (1 - scan.tissues.grey_level) / scan.tissues.noise,
        "mask_ml": scan.mask.total_ml,
        "stretch": stretches.max() / stretches.min(),
        "tilt": np.degrees(np.arccos(np.clip((np.trace(left @ right) - 1) / 2, -1, 1))),
        "folding": np.mean(scan.warp.jacobian().data[_inside(scan.warp, template)] <= 0),
    }
    return {name: round(float(np.nan_to_num(value)), 4) for name, value in measures.items()}


def _inside(warp: Warp, template: Template) -> NDArray:
    return warp.pull(template.reference.closeness).data > FAR_MM - 0.1


def _similarity(scan: Processed, template: Template) -> float:
    """Judged through the stiff, coarse warp, since the fine one can disguise a wrong fit."""
    grid, inside = scan.coarse.grid, _inside(scan.coarse, template)
    seen = scan.mask.filled(scan.tissues.intensity).moved(scan.matrix).reduced(grid).data
    expected = scan.coarse.pull(template.reference.t1.antialiased(grid)).data
    return np.corrcoef(seen[inside], expected[inside])[0, 1]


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
