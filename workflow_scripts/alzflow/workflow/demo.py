"""The demo's settings, which are also those of Snakemake when it is given none."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from alzflow.cohort.index import Index
from alzflow.errors import InputError
from alzflow.layout import CONFIG_NAME, workflow_root
from alzflow.settings.load import Settings, load_settings
from alzflow.settings.places import OWN_DOWNLOAD
from alzflow.workflow import paths

DEMO_NOTICE = (
    "This is a demo on SIMULATED data. It stays offline, so the packaged Neuromorphometrics "
    "atlas stands in for Brainnetome."
)


def demo_config() -> Path:
    return workflow_root() / "config" / "demo.yaml"


def names_no_cohort(files: Sequence[Path], overrides: Mapping[str, Any]) -> bool:
    """A settings file that lacks a cohort is a mistake, and gets no simulated one."""
    return not files and "cohort" not in overrides


def demo_settings(overrides: Mapping[str, Any]) -> Settings:
    return load_settings([demo_config()], {**overrides, "cohort": {"adni": str(OWN_DOWNLOAD)}})


def refuse_a_study() -> None:
    """A forgotten --configfile must not cost the working directory its results."""
    if paths.INDEX.exists():
        real = not Index.load(paths.INDEX).simulated
    else:  # Snakemake removes the index when its job fails
        real = paths.VISITS.exists() and not OWN_DOWNLOAD.exists()
    if real or Path(CONFIG_NAME).exists():
        raise InputError(
            f"{Path.cwd()} holds a study, whose results those of the simulated cohort would "
            "replace. Give Snakemake the study's --configfile, or another --directory."
        )
