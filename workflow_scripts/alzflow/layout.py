"""Where the workflow's files are, in a checkout or a wheel, and where a study's settings are."""

from pathlib import Path

from alzflow.errors import InputError

PACKAGE = Path(__file__).resolve().parent
CONFIG_NAME = "config.yaml"


def workflow_root() -> Path:
    """The folder that holds the Snakefile, rules/, envs/ and config/."""
    bundled = PACKAGE / "bundled"
    return bundled if bundled.is_dir() else PACKAGE.parents[1]


def study_config(study: Path) -> Path:
    config = study / CONFIG_NAME
    if not config.is_file():
        fault = "is a file" if study.is_file() else "is not a study"
        raise InputError(
            f"{study} {fault}. A study is a folder that holds a {CONFIG_NAME}. Name that "
            "folder, or make one with `alzflow init STUDY --sheet FILE` (or `--adni`, `--bids`)."
        )
    return config
