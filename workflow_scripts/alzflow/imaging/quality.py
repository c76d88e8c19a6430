"""The quality measures' cut-offs, and the verdict that they give."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CutOff:
    """`usual` is a good scan's value: the margin is 1 there, and 0 at a cut-off."""

    measure: str
    title: str
    low: float | None
    high: float | None
    usual: float
    meaning: str

    def margin(self, value: float) -> float:
        limits = [limit for limit in (self.low, self.high) if limit is not None]
        return min((value - limit) / (self.usual - limit) for limit in limits)

    def failure(self, value: float) -> str:
        too_low = self.low is not None and value < self.low
        side = f"below {self.low:g}" if too_low else f"above {self.high:g}"
        return f"{self.title} is {value:.4g}, {side}."


CUT_OFFS = [
    CutOff(
        "similarity",
        "Match to the template",
        low=0.58,
        high=None,
        usual=0.75,
        meaning="The correlation of grey and white matter with the coarsely warped template. "
        "Fluid is left out. It is low when registration has failed or the scan is no T1 of a "
        "brain.",
    ),
    CutOff(
        "drift_mm",
        "Slip of the affine fit (mm)",
        low=None,
        high=4,
        usual=1,
        meaning="How far the warp had to move the whole brain. It is high when the affine fit "
        "has missed the brain.",
    ),
    CutOff(
        "outside_skull",
        "Share of the surface outside the skull",
        low=None,
        high=0.25,
        usual=0.04,
        meaning="How much of the tissue under the top of the mask lies behind a dark layer. It is "
        "high when scalp or marrow has been taken for brain.",
    ),
    CutOff(
        "void_ml",
        "Brain without signal (ml)",
        low=None,
        high=4,
        usual=0,
        meaning="The volume deep in the brain that is far darker than fluid. It is high when "
        "slices are empty, metal has left a void, or the fit has taken in bone.",
    ),
    CutOff(
        "blur_mm",
        "Blur (mm)",
        low=None,
        high=5.7,
        usual=3,
        meaning="The effective resolution along the worst axis, less `imaging.resolution_mm`. It "
        "is measured in the voxels, whatever the header says.",
    ),
    CutOff(
        "uneven_blur",
        "Blur across thick slices",
        low=None,
        high=1.55,
        usual=1.1,
        meaning="The effective resolution along the worst axis over that along the best. It is "
        "high for thick slices, also after they have been resampled.",
    ),
    CutOff(
        "ghosting",
        "Ghosting",
        low=None,
        high=0.06,
        usual=0.015,
        meaning="The strength of the clearest shifted copy of the head inside the white matter. "
        "Motion and faults of the scanner raise it.",
    ),
    CutOff(
        "coverage",
        "Share of the brain in view",
        low=0.98,
        high=None,
        usual=1,
        meaning="How much of the fitted template has signal in the scan. It is low when the "
        "field of view or a skull stripping has cut the brain.",
    ),
    CutOff(
        "contrast_to_noise",
        "Contrast to noise",
        low=3.8,
        high=None,
        usual=8,
        meaning="White less grey matter's intensity, over the noise in white matter. Noise "
        "and motion lower it, and it is negative for a T2 or FLAIR scan.",
    ),
    CutOff(
        "mask_ml",
        "Brain mask (ml)",
        low=600,
        high=3200,
        usual=1500,
        meaning="The brain with its ventricles and sulci. Outside this range the fit or the "
        "header's voxel size is wrong.",
    ),
    CutOff(
        "stretch",
        "Uneven stretch",
        low=None,
        high=1.5,
        usual=1.15,
        meaning="The affine fit's largest scale over its smallest. It is high when the fit has "
        "slipped or the header's voxel size is wrong along one axis.",
    ),
    CutOff(
        "tilt",
        "Tilt (degrees)",
        low=None,
        high=70,
        usual=10,
        meaning="How far the head was turned to fit the template. A head on its side or upside "
        "down has a wrong header, so its left and right cannot be trusted.",
    ),
    CutOff(
        "folding",
        "Share of the warp that folds",
        low=None,
        high=0.005,
        usual=0,
        meaning="The part of the brain where the warp's Jacobian is not positive.",
    ),
]
