"""The cut-offs of a PET's quality measures."""

from alzflow.imaging.quality import CutOff

CUT_OFFS = [
    CutOff(
        "similarity",
        "Match to the T1",
        low=0.7,
        high=None,
        usual=0.9,
        meaning="The correlation with grey and white matter within blocks of 24 mm, which "
        "regional hypometabolism leaves alone. The brain's edge is left out. It is low when "
        "registration has failed, the voxel size is wrong or the image shows no brain.",
    ),
    CutOff(
        "white_to_grey",
        "White over grey matter's uptake",
        low=None,
        high=0.75,
        usual=0.35,
        meaning="Fitted with the blur taken into account. It is near or above 1 for an amyloid "
        "tracer or an MR image.",
    ),
    CutOff(
        "coverage",
        "Share of the brain in view",
        low=0.95,
        high=None,
        usual=1,
        meaning="How much of the T1's grey and white matter has signal in every frame.",
    ),
    CutOff(
        "reference_coverage",
        "Share of the reference in view",
        low=0.95,
        high=None,
        usual=1,
        meaning="The same for the reference region, on which every ratio depends.",
    ),
    CutOff(
        "lead_over_mirror",
        "Lead over the mirror image",
        low=-0.04,
        high=None,
        usual=0.08,
        meaning="The match to the T1, less that of the PET with left and right swapped. It is "
        "negative when the header of the PET or of the T1 is mirrored.",
    ),
    CutOff(
        "tilt",
        "Tilt (degrees)",
        low=None,
        high=70,
        usual=10,
        meaning="How far the head in the PET is turned from the template's pose. A head on its "
        "side or upside down has a wrong header.",
    ),
    CutOff(
        "frame_agreement",
        "Agreement of the frames",
        low=0.9,
        high=None,
        usual=1,
        meaning="The lowest correlation of an aligned frame with the middle one. It is low when "
        "a frame is faulty or could not be aligned.",
    ),
    CutOff(
        "motion_mm",
        "Motion between frames (mm)",
        low=None,
        high=15,
        usual=0,
        meaning="The furthest that a frame was moved. Aligning does not mend the attenuation "
        "correction of a head that has moved so far.",
    ),
]
