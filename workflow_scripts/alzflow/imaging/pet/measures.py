"""The numbers by which a processed PET is judged."""

import numpy as np
from numpy.typing import NDArray

from alzflow.imaging.pet.anatomy import Anatomy
from alzflow.imaging.pet.chain import Processed

SAMPLES = 50_000


def quality_measures(scan: Processed, anatomy: Anatomy, reference: NDArray) -> dict[str, float]:
    some = np.flatnonzero(scan.seen)[:: scan.seen.sum() // SAMPLES + 1]
    points, values = anatomy.mask.points()[:, some], scan.values[some]
    grey, white = (tissue.sample(points) for tissue in anatomy.blurred)
    # Fluid's level is left free, as scatter and the scalp raise it.
    fluid, *above = np.linalg.lstsq(np.c_[np.ones(len(some)), grey, white], values)[0]
    in_grey, in_white = np.maximum(fluid + above, 1e-3)
    measures = {
        "similarity": scan.registration.similarity,
        "white_to_grey": in_white / in_grey,
        "coverage": scan.seen[anatomy.is_tissue].mean(),
        "reference_coverage": scan.seen[reference].mean(),
        "lead_over_mirror": scan.registration.lead_over_mirror,
        "tilt": scan.registration.tilt_degrees,
        "frame_agreement": scan.average.agreement,
        "motion_mm": scan.average.motion_mm,
    }
    return {name: round(float(np.nan_to_num(value)), 4) for name, value in measures.items()}
