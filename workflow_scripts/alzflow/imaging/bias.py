"""N4 bias correction."""

import numpy as np
import SimpleITK as sitk

from alzflow.imaging.itk import to_itk, voxels
from alzflow.imaging.volume import Volume

# The field is smooth, so a coarse grid estimates it as well as the scan's own, far sooner.
GRID_MM = 6.0
ITERATIONS = [15, 15, 10]


def bias_field(scan: Volume, mask: Volume) -> Volume:
    """The factor by which the scan is too bright, judged inside `mask` and on its grid."""
    coarse = scan.resampled(mask)
    image = to_itk(coarse)
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    n4.SetNumberOfThreads(1)
    n4.SetMaximumNumberOfIterations(ITERATIONS)
    n4.SetConvergenceThreshold(0)
    n4.Execute(image, to_itk(mask.like(mask.data & (coarse.data > 0)), np.uint8))
    return mask.like(np.exp(voxels(n4.GetLogBiasFieldAsImage(image))))
