"""One upright T1 through bias correction, registration and segmentation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging import bias
from alzflow.imaging.affine import find_affine
from alzflow.imaging.alignment import find_warps
from alzflow.imaging.engines import Engine
from alzflow.imaging.peeling import envelope
from alzflow.imaging.reading import NO_BRAIN, UnusableScanError
from alzflow.imaging.reference import FAR_MM, Reference
from alzflow.imaging.skull import intracranial_volume
from alzflow.imaging.template import Template
from alzflow.imaging.tissue import MASK_RIM_MM, Tissues, segment
from alzflow.imaging.volume import Volume, transform_points
from alzflow.imaging.warp import Warp

# White matter is about this percentile of a brain's intensities.
WHITE_PERCENTILE = 85
# Fat and vessels are cut off here, in units of white matter, lest they steer the warp.
BRIGHTEST = 1.15
FIELD_MM = bias.GRID_MM / 2
# Beyond these stretches no head fits the template, and the later steps would only waste time.
POSSIBLE_STRETCH = (0.6, 1.8)


@dataclass(frozen=True)
class Processed:
    """A point of the scan goes to the template through `matrix`, then through `warp`."""

    corrected: Volume
    matrix: NDArray
    warp: Warp
    # Its first stage.
    coarse: Warp
    mask: Volume
    in_template: NDArray
    tissues: Tissues
    icv_ml: float | None

    def fraction(self, tissue: int) -> Volume:
        return self.mask.filled(self.tissues.fractions[tissue])


def process(scan: Volume, template: Template, engine: Engine, spacing_mm: float) -> Processed:
    reference = template.reference
    matrix, aligned, coarse, warp = register(scan, reference, engine, spacing_mm)
    closeness = warp.pull(reference.closeness)
    near = closeness.resampled(aligned).data > FAR_MM - MASK_RIM_MM
    outline = closeness.like(np.clip(closeness.data - FAR_MM + 1, 0, 1))
    icv_ml = intracranial_volume(aligned, outline, 1 / np.linalg.det(matrix))
    mask = scan.like(near if icv_ml else near & (scan.data > 0))

    corrected = scan.like(aligned.data)
    in_template = warp.apply(transform_points(matrix, mask.points()))
    tissues = segment(corrected, mask, in_template, template)
    return Processed(corrected, matrix, warp, coarse, mask, in_template, tissues, icv_ml)


def register(
    scan: Volume, reference: Reference, engine: Engine, spacing_mm: float
) -> tuple[NDArray, Volume, Warp, Warp]:
    """The matrix, the bias-corrected scan as the matrix places it, and `find_warps`."""
    matrix = find_affine(scan, reference)
    if not np.isfinite(matrix).all() or not _could_be_a_head(matrix):
        raise UnusableScanError(NO_BRAIN)
    aligned = _bias_corrected(scan.moved(matrix), reference)
    capped = aligned.like(np.minimum(aligned.data, BRIGHTEST))
    return (
        matrix,
        aligned,
        *find_warps(capped, envelope(capped, reference), reference, engine, spacing_mm),
    )


def _could_be_a_head(matrix: NDArray) -> bool:
    stretches = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    low, high = POSSIBLE_STRETCH
    return bool(np.linalg.det(matrix) > 0 and low < stretches.min() and stretches.max() < high)


def _bias_corrected(aligned: Volume, reference: Reference) -> Volume:
    """After N4, with white matter near 1."""
    brain = reference.within(0.5, reference.t1.grid(bias.GRID_MM))
    values = aligned.sample(brain.points())
    if np.mean(values > 0) < 0.5 or values.std() == 0:
        raise UnusableScanError(NO_BRAIN)
    field = bias.bias_field(aligned, brain, reference.t1)
    white = np.percentile(values / field.data[brain.data], WHITE_PERCENTILE)
    # By way of a grid along the scan's own axes, from which the last step is quick.
    field = field.like(field.data * white).resampled(aligned.grid(FIELD_MM), mode="nearest")
    return aligned.like(aligned.data / field.resampled(aligned, mode="nearest").data)
