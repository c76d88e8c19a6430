"""How a study's features come about, and where two studies differ in that."""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import getitem
from typing import Any

from alzflow.cohort.adni.needs import FREESURFER_BLOCKS
from alzflow.cohort.index import Index
from alzflow.prediction.card import COVARIATES, Card, Origins
from alzflow.version import MEASURING_ALIKE, VERSION

SOURCE = "source"
# Saved models hold these phrases, so none may be reworded.
SCANS = "alzflow's processing of scans"
GENOTYPE_FILES = "genotype files, as counts of the C or G allele"
UNSTATED = "a table that does not say how it was measured"
# Its version is known only once it has run.
OWN_FREESURFER = "run_freesurfer"

# The seed and a PET scanner's resolution are left out: neither changes what is measured.
_OF_EVERY_SCAN = ("imaging.engine", "imaging.resolution_mm")
_BY_KIND = {
    "texture": tuple(
        f"texture.{key}" for key in ("engine", "planes", "grey_levels", "distances", "gabor")
    ),
    "vbm": ("xiao2017.vbm.smoothing_mm",),
    "pet": ("pet.reference",),
    "intensity": ("longitudinal.voxel_mm", "huang2017.landmark_month", "huang2017.months"),
}


def origins_of(
    blocks: Iterable[str], settings: Mapping[str, Any], index: Index, atlases: Mapping[str, str]
) -> Origins:
    """Of the blocks, and of the covariate `icv`. `atlases` has the custom ones' fingerprints."""
    found = {block: _origin(block, settings, index, atlases) for block in blocks}
    if any(visit.icv for visit in index.visits):
        found[COVARIATES] = {SOURCE: "a table"}
    elif index.scans:
        found[COVARIATES] = {SOURCE: SCANS}
    return found


def _origin(
    block: str, settings: Mapping[str, Any], index: Index, atlases: Mapping[str, str]
) -> dict[str, Any]:
    if block in index.blocks:
        stated = index.measured_with.get(block) or settings["cohort"]["measured_with"].get(block)
        return {SOURCE: stated or ("ADNI" if settings["cohort"]["adni"] else UNSTATED)}
    if block == "snp":
        return {SOURCE: GENOTYPE_FILES}
    if block in FREESURFER_BLOCKS:
        return {SOURCE: OWN_FREESURFER}
    kind, _, atlas = block.partition("_")
    keys = (*_OF_EVERY_SCAN, *_BY_KIND.get(kind, ()))
    origin = {SOURCE: SCANS} | {key: reduce(getitem, key.split("."), settings) for key in keys}
    return origin | ({f"custom_atlases.{atlas}": atlases[atlas]} if atlas in atlases else {})


def with_freesurfer_version(origins: Origins, version: str | None) -> Origins:
    return {
        block: {SOURCE: version} if version and origin[SOURCE] == OWN_FREESURFER else origin
        for block, origin in origins.items()
    }


def differences(trained: Origins, new: Origins) -> Iterator[str]:
    """Each with its remedy. A setting that came after the model was saved is not compared."""
    for block in filter(new.__contains__, trained):
        then, now = trained[block], new[block]
        sources = then[SOURCE], now[SOURCE]
        if OWN_FREESURFER in sources:
            continue
        if sources[0].casefold() != sources[1].casefold():
            yield _other_source(block, *sources)
            continue
        for key in (key for key in then if key != SOURCE and then[key] != now.get(key)):
            if key.startswith("custom_atlases."):
                yield f"The files of `{key}` are not the model's. Give the new study the same ones."
            else:
                wanted, found = json.dumps(then[key]), json.dumps(now.get(key))
                yield (
                    f"`{key}` is {wanted} for the model, and {found} in the new study. "
                    f"Set `{_as_written(key, wanted)}` there."
                )


def other_release(card: Card, new: Origins) -> str | None:
    """Says so if both studies measure some input on scans, with releases that may differ in it."""
    sources = ((card.origins[b][SOURCE], new[b][SOURCE]) for b in card.origins.keys() & new.keys())
    if card.alzflow in MEASURING_ALIKE or (SCANS, SCANS) not in sources:
        return None
    return (
        f"The model's scans were measured by alzflow {card.alzflow} and the new ones by {VERSION}, "
        "which can shift every probability."
    )


def _other_source(block: str, then: str, now: str) -> str:
    subject = "The intracranial volume" if block == COVARIATES else f"The block {block}"
    if block == COVARIATES:
        remedy = "Take it from the scans in both studies, with `cohort: {columns: {icv: null}}`."
    elif UNSTATED in (then, now):
        stated = json.dumps(now if then == UNSTATED else then, ensure_ascii=False)
        setting = _as_written(f"cohort.measured_with.{block}", stated)
        remedy = f"If the two are the same, say so for that table: `{setting}`."
    else:
        remedy = (
            "Measure both alike: in ADNI, `cohort.csf_source` and `cohort.freesurfer_version` "
            "choose."
        )
    return f"{subject} comes from {then} for the model, and from {now} in the new study. {remedy}"


def _as_written(key: str, value: str) -> str:
    """A setting's dotted name and its value, as in config.yaml."""
    return f"{key.replace('.', ': {')}: {value}" + "}" * key.count(".")
