"""How advanced a disease the name of a diagnosis stands for."""

import re

NORMAL, IMPAIRED, DEMENTIA = range(3)

_CONTROLS = "cn cu nc hc ctl ctrl control controls healthy normal nondemented young younger"
_NEGATIVES = "unimpaired stable negative no false 0"
_STAGES = {
    **dict.fromkeys(["scd", "smc"], NORMAL),
    **dict.fromkeys(["emci", "smci", "mci", "lmci", "cmci", "pmci"], IMPAIRED),
    "unknown": None,
    **dict.fromkeys(["demented", "dementia", "ad"], DEMENTIA),
}
_SEVERITY = dict.fromkeys(f"{_CONTROLS} {_NEGATIVES}".split(), 0) | {
    name: rank for rank, name in enumerate(_STAGES, start=1)
}
_OTHER_NORMALS = (
    "cn",
    "cu",
    "nc",
    "hc",
    "ctl",
    "ctrl",
    "control",
    "healthy",
    "normal",
    "nondemented",
)


def severity(diagnosis: str) -> int:
    """An order for any names. One that is not known ranks as a disease of unknown stage."""
    words = re.findall("[a-z0-9.]+", diagnosis.lower())
    if words and words[0] in ("no", "non", "not"):
        return 0
    return _SEVERITY.get(words[-1] if words else "", _SEVERITY["unknown"])


def stage(diagnosis: str) -> int | None:
    """NORMAL, IMPAIRED or DEMENTIA. Only a whole name counts: "non-AD" is none of them."""
    name = re.sub("[ ._-]", "", diagnosis.lower())
    return NORMAL if name in _OTHER_NORMALS else _STAGES.get(name)
