"""The settings without the places of files, which may move and may name people."""

from collections.abc import Collection, Mapping
from typing import Any

PLACE = "(a path)"
_COHORT_PLACES = ("adni", "sheet", "bids", "participants", "freesurfer", "genotypes")


def without_paths(settings: Mapping[str, Any]) -> dict[str, Any]:
    free = _replaced(settings, ["atlas_dir"])
    free["cohort"] = _replaced(settings["cohort"], _COHORT_PLACES)
    free["custom_atlases"] = dict.fromkeys(settings["custom_atlases"], PLACE)
    if "run_freesurfer" in settings:
        free["run_freesurfer"] = _replaced(settings["run_freesurfer"], ["options"])
    return free


def _replaced(section: Mapping[str, Any], keys: Collection[str]) -> dict[str, Any]:
    return {key: PLACE if value and key in keys else value for key, value in section.items()}
