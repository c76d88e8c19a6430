"""A saved model's two files, and what its JSON says. Light enough for the Snakefile to import."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task
from alzflow.files import atomic, read_json, write_json
from alzflow.version import VERSION

FORMAT = 1
# The block of the covariates. Its `site` is a position in `Card.sites`.
COVARIATES = "visits"

# By block, whatever must be the same in another study for its values to mean the same.
Origins = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Card:
    """`skipped` says why there is no model. `columns` are the inputs, as block and feature, and
    `used` has the features that can affect a score, by block."""

    paper: str
    classes: list[str]
    counts: dict[str, int]
    simulated: bool = False
    skipped: str | None = None
    alzflow: str = VERSION
    settings: dict[str, Any] = field(default_factory=dict)
    columns: list[list[str]] = field(default_factory=list)
    used: dict[str, list[str]] = field(default_factory=dict)
    steps: list[str] = field(default_factory=list)
    origins: Origins = field(default_factory=dict)
    # By block and feature, the least and the greatest median that the same unit would give.
    limits: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    allele_frequencies: dict[str, float] = field(default_factory=dict)
    grids: dict[str, str] = field(default_factory=dict)
    months: list[int] = field(default_factory=list)
    # With ComBat: the sites of the people whom it was fitted to, and those of their whole cohort.
    sites: list[str] = field(default_factory=list)
    cohort_sites: list[str] = field(default_factory=list)
    held_out_auc: float | None = None

    @property
    def task(self) -> Task:
        return Task(tuple(self.classes))

    @property
    def name(self) -> str:
        return f"{self.paper} ({self.task.name})"

    @property
    def blocks(self) -> list[str]:
        return [block for block in self.used if block != COVARIATES]

    def save(self, path: Path, arrays: bytes) -> None:
        content = {"format": FORMAT, **vars(self)}
        with atomic(arrays_file(path)) as partial:
            partial.write_bytes(arrays)
        write_json(path, content | {"checksum": _checksum(content, arrays)})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Only if both files are just as they were written."""
        try:
            content = dict(read_json(path))
            if content["format"] > FORMAT:
                raise InputError(f"The model {path} comes from a newer alzflow. Upgrade alzflow.")
            if content.pop("checksum") != _checksum(content, arrays_file(path).read_bytes()):
                raise damaged(path)
            del content["format"]
            return cls(**content)
        except OSError as error:
            raise InputError(
                f"{error.filename} cannot be read ({error.strerror}). A model is a .json and a "
                ".npz file side by side, which `alzflow run STUDY models` makes."
            ) from None
        except (ValueError, KeyError, TypeError):
            raise damaged(path) from None


def arrays_file(card: Path) -> Path:
    return card.with_suffix(".npz")


def damaged(path: Path) -> InputError:
    return InputError(
        f"The model {path} is damaged, was edited, or does not belong with "
        f"{arrays_file(path).name}. Copy both files again, or delete them and run "
        "`alzflow run STUDY models`."
    )


def _checksum(content: dict[str, Any], arrays: bytes) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode() + arrays).hexdigest()
