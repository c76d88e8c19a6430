"""A rule's params: the command that starts its step, and the recipe that decides on a rerun.

Both come from the same arguments, so a step cannot use a setting that its reruns ignore.
"""

import json
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alzflow.cohort.pieces import Pieces
from alzflow.workflow import launcher, paths
from alzflow.workflow.code_hash import code_hash
from alzflow.workflow.fingerprints import Fingerprints, digest
from alzflow.workflow.speed import with_signature

# By its path: a venv that was activated after conda stays ahead of the env on PATH.
_CONDA_PYTHON = '"$CONDA_PREFIX/bin/python" -I'
# Snakemake sets this to the job's threads. Asking it for them in a param would work out all the
# resources of every job, also of those that are up to date.
_THREADS = '"$OMP_NUM_THREADS"'
# Else glibc hands each large array back to the system, and faulting its pages in again takes a
# tenth of a scan's time. It reads this as a process starts, and other C libraries ignore it.
_KEEP_MEMORY = (
    "GLIBC_TUNABLES=glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=268435456"
    ":glibc.malloc.hugetlb=1"
)


@dataclass(frozen=True)
class Source:
    """A file or folder from outside results/. Its content counts, and its path does not.

    An argument that is `Pieces` is treated alike.
    """

    path: Path


@dataclass(frozen=True)
class Untracked:
    """An argument that cannot change the result, or whose effect `depends` covers."""

    value: Any


@dataclass(frozen=True)
class Invoker:
    fingerprints: Fingerprints
    in_conda: bool
    # The run keeps the records, so its cluster jobs need no recipe and read no image for one.
    keeps_records: bool = True

    def __call__(
        self, step: str, *, loads: Sequence[str] = (), depends: Any = None, **arguments: Any
    ) -> dict[str, Callable[..., str]]:
        """The params of a rule that calls `alzflow.steps.<step>.run(**arguments)`.

        An argument may be a function of the wildcards, and a Path may hold wildcards.
        `loads` names modules that the step imports by name.
        `depends` is whatever else must rerun the step. Snakemake skips a job whose inputs were
        remade with the same bytes, so a step that reads the undeclared files behind a status
        file depends on the recipe that made them.
        """

        of_scans: dict[tuple[Any, ...], str] = {}
        as_tracked, as_passed = (json.JSONEncoder(default=f).encode for f in (self._track, _pass))

        @with_signature
        def recipe(wildcards: Any) -> str:
            if not self.keeps_records:
                return ""
            if "label" not in dict(key := tuple(wildcards.items())):
                return worked_out(wildcards)
            # A scan's recipe is part of those of all its later steps.
            if key not in of_scans:
                of_scans[key] = worked_out(wildcards)
            return of_scans[key]

        def worked_out(wildcards: Any) -> str:
            modules = [name.format_map(wildcards) for name in loads]
            code = code_hash(f"alzflow.steps.{step}", *modules)
            tracked = [_resolved(value, wildcards) for value in (depends, *arguments.values())]
            return f"code {code}, arguments {digest(as_tracked(tracked))}"

        python = _CONDA_PYTHON if self.in_conda else shlex.join([sys.executable, "-P"])
        launch = (
            f"{_KEEP_MEMORY} {python} -X utf8 {shlex.join([launcher.__file__, step])} {_THREADS}"
        )

        # Snakemake does not track a param whose function takes `output`. That keeps the
        # locations of Python, of alzflow and of the user's files out of its records.
        @with_signature
        def command(wildcards: Any, output: Any) -> str:
            return launch

        @with_signature
        def passed(wildcards: Any, output: Any) -> str:
            values = {name: _resolved(value, wildcards) for name, value in arguments.items()}
            return as_passed(values)

        return {"recipe": recipe, "launch": command, "arguments": passed}

    def _track(self, value: Path | Source | Pieces | Untracked) -> str | None:
        if isinstance(value, Pieces):
            return self.fingerprints.of([value])[0]
        if isinstance(value, Source):
            return self.fingerprints.of([value.path])[0]
        return None if isinstance(value, Untracked) else value.as_posix()


def _resolved(value: Any, wildcards: Any) -> Any:
    if isinstance(value, Path):
        return paths.fill(value, **dict(wildcards.items())) if "{" in str(value) else value
    return value(wildcards) if callable(value) else value


def _pass(value: Path | Source | Pieces | Untracked) -> Any:
    if isinstance(value, Untracked):
        return value.value
    if isinstance(value, Pieces):
        return {"image": value.image, "folders": list(map(Source, value.folders))}
    return {launcher.PATH_KEY: str(value.path.absolute() if isinstance(value, Source) else value)}
