"""The numbers by which a processed scan is judged, and its volumes."""

import numpy as np

from alzflow.imaging.chain import Processed
from alzflow.imaging.outputs import TISSUES
from alzflow.imaging.template import PRIOR_STEPS, Template
from alzflow.imaging.volume import transform_points

SAMPLES = 200_000
COVERAGE_GRID_MM = 4
SULCUS_MM = 5


def quality_measures(scan: Processed, template: Template) -> dict[str, float]:
    tissues = scan.tissues
    some = slice(None, None, len(tissues.intensity) // SAMPLES + 1)
    expected = template.reference.t1.sample(scan.in_template[:, some])
    inside = template.reference.t1.nearest(scan.in_template[:, some]) > 0
    stretches = np.linalg.svd(scan.matrix[:3, :3], compute_uv=False)
    jacobians = scan.warp.jacobian().nearest(scan.mask.moved(scan.matrix).points()[:, some])
    measures = {
        "similarity": np.corrcoef(tissues.intensity[some][inside], expected[inside])[0, 1],
        "coverage": _coverage(scan, template),
        "contrast_to_noise": (1 - tissues.grey_level) / tissues.noise,
        "mask_ml": scan.mask.total_ml,
        "stretch": stretches.max() / stretches.min(),
        "folding": np.mean(jacobians <= 0),
    }
    return {name: round(float(np.nan_to_num(value)), 4) for name, value in measures.items()}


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
