"""What a series is, from its description as a folder name spells it."""

import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Kind:
    # "t1" or "pet"; None for a series of no use, and `objection` then says why.
    modality: str | None
    objection: str = ""
    # Of the images made from one acquisition, the lowest is preferred.
    version: int = 0
    original: bool = True
    repeat: bool = False
    accelerated: bool = False
    # An original PET series under a site's own name, which only other evidence makes FDG.
    tracer_unknown: bool = False


# Descriptions are matched in lower case, with every run of other signs as one space.
_NEVER = {
    "a localiser or a calibration scan": r"locali[sz]er|scout|survey|calibration|field ?map",
    "a reformat of another series": r"\bmpr (tra|cor|sag)\b|reformat",
    "the copy without distortion correction": r"\bnd$",
    "an image derived from a scan": r"mask|spatially normali[sz]ed|freesurfer|\bharp\b|\bfrom\b",
    "an early-frame PET": r"early",
    "another tracer than FDG": (
        r"\bav ?(45|1451)|\b(pib|fbb|ftp|tau|amyloid)\b|florbeta|flortauc|mk ?6240|nav ?4694"
        r"|pi ?2620"
    ),
}
_T1 = re.compile(r"mp ?rage|spgr|\b3d t1w?\b|\bt1w? 3d\b")
_PROCESSED_T1 = re.compile(r"(mpr( r)?|mt1)( gradwarp)?( b1 correction)?( n3m?)?( scaled( 2)?)?")
# The last step of a processed T1, best first. Scaling by the phantom is close to 1, and only
# ADNI1 has it.
_T1_STEPS = ("n3m", "n3", "scaled 2", "scaled", "b1 correction", "gradwarp", "")
# Best first. FDG alone has no tracer's name before these.
_PET_LEVELS = (
    "co registered averaged",
    "coreg avg standardized image and voxel size",
    "coreg avg std img and vox siz uniform 6mm res",
    "coreg avg std img and vox siz uniform resolution",
    "co registered dynamic",
)
_ORIGINAL = 9
_ACCELERATED = re.compile(r"(?<!un)(?<!non )accel|grappa|sense|asset|\b[sp]2\b")


@cache
def kind_of(description: str, is_pet_file: bool, is_processed_file: bool) -> Kind:
    words = re.sub(r"[^a-z0-9]+", " ", description.lower().replace("<-", " from ")).strip()
    for objection, pattern in _NEVER.items():
        if re.search(pattern, words):
            return Kind(None, objection)
    for version, level in enumerate(_PET_LEVELS):
        if words.removeprefix("fdg ").startswith(level):
            return Kind("pet", version=version, original=False)
    if _PROCESSED_T1.fullmatch(words):
        version = next(rank for rank, step in enumerate(_T1_STEPS) if words.endswith(step))
        return Kind("t1", version=version, original=False, repeat=words.startswith("mpr r"))
    if is_processed_file:
        return Kind(None, "an image derived from a scan")
    repeat = bool(re.search(r"repeat|\brpt\b|\bre ?scan", words))
    if "fdg" in words or words == "adni brain pet raw":
        return Kind("pet", version=_ORIGINAL, repeat=repeat)
    if is_pet_file:
        return Kind("pet", version=_ORIGINAL, repeat=repeat, tracer_unknown=True)
    if _T1.search(words):
        accelerated = bool(_ACCELERATED.search(words))
        return Kind("t1", version=_ORIGINAL, repeat=repeat, accelerated=accelerated)
    return Kind(None, "neither a T1 nor an FDG-PET")
