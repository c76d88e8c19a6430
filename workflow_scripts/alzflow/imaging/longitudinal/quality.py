"""The cut-offs of a follow-up's quality measures."""

from alzflow.imaging.quality import CutOff

CUT_OFFS = [
    CutOff(
        "similarity",
        "Match to the baseline",
        low=0.7,
        high=None,
        usual=0.95,
        meaning="The correlation of the brain's fine detail with the baseline's. It is low for "
        "another person's head, a mirrored one, or a failed alignment.",
    ),
    CutOff(
        "sharpness",
        "Sharpness against the baseline",
        low=0.7,
        high=1.4,
        usual=1,
        meaning="The share of the brain's contrast that lies in fine detail, over the baseline's. "
        "A scan that is much more blurred, or much less, differs from it at every edge.",
    ),
    CutOff(
        "coverage",
        "Share of the baseline's brain in view",
        low=0.99,
        high=None,
        usual=1,
        meaning="How much of the baseline's brain mask has signal in this scan. It is low when "
        "the field of view has cut the brain, or this scan is skull-stripped and the baseline "
        "is not. Either would look like atrophy.",
    ),
    CutOff(
        "contrast_to_noise",
        "Contrast to noise",
        low=2,
        high=None,
        usual=6,
        meaning="White less grey matter's intensity, over the spread in white matter, with both "
        "tissues placed by the baseline. Noise and motion lower it, and it is negative for a T2 "
        "or FLAIR scan.",
    ),
]
