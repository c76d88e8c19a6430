"""The quality measures' cut-offs, and the verdict that they give."""

from collections.abc import Mapping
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
        low=0.7,
        high=None,
        usual=0.83,
        meaning="The correlation of the brain with the coarsely warped template, inside its "
        "outline. It is low when registration has failed or the scan is no T1 of a brain.",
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
        low=2.5,
        high=None,
        usual=8,
        meaning="White less grey matter's intensity, over the noise in white matter. Noise "
        "and motion lower it, and it is negative for a T2 or FLAIR scan.",
    ),
    CutOff(
        "mask_ml",
        "Brain mask (ml)",
        low=800,
        high=2400,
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


def margin(measures: Mapping[str, float]) -> float:
    """The distance to the nearest cut-off; negative if any is crossed."""
    return min(cut_off.margin(measures[cut_off.measure]) for cut_off in CUT_OFFS)


def failures(measures: Mapping[str, float]) -> list[str]:
    values = [(cut_off, measures[cut_off.measure]) for cut_off in CUT_OFFS]
    return [cut_off.failure(value) for cut_off, value in values if cut_off.margin(value) < 0]
