"""What the rules that run PyRadiomics need. It has no wheel for our Python, so they need conda."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from snakemake.iocontainers import Wildcards

from alzflow.errors import InputError
from alzflow.imaging.atlas_catalogue import ANATOMY
from alzflow.workflow import targets
from alzflow.workflow.conda_envs import GET_CONDA
from alzflow.workflow.plan import Plan
from alzflow.workflow.records import KEEP_RESULTS
from alzflow.workflow.stopping import without_traceback

_USES = {"radiomics": "The block `radiomics`", "texture_pyradiomics": "`texture: engine`"}


def needs_conda(block: str, in_conda: bool) -> Callable[[Any], list[Path]]:
    """An input function, so that a run stops while it is planned and before any scan."""

    @without_traceback()
    def nothing(_: Any) -> list[Path]:
        if not in_conda:
            raise InputError(_advice(block))
        return []

    return nothing


def describe(plan: Plan) -> Iterator[str]:
    """The lines of `alzflow check`."""
    wanted = {plan.per_scan(block) for block in targets.blocks(plan, {"all"})}
    for block in filter(wanted.__contains__, _USES):
        if not shutil.which("conda"):
            raise InputError(_advice(block))
        yield f"\n{_advice(block)}"


def of_anatomy(recipe: Callable[[Any], str]) -> Callable[[Any], str]:
    """The recipe of the same scan's anatomical labels."""
    return lambda given: recipe(Wildcards(fromdict={**dict(given.items()), "atlas": ANATOMY}))


def _advice(block: str) -> str:
    advice = (
        f"{_USES[block]} asks for PyRadiomics, which runs only in its own conda env. Run with "
        "`--sdm conda`. To keep scans that were processed without it, also give "
        f"`{KEEP_RESULTS}`."
    )
    return advice if shutil.which("conda") else f"{advice}\nThere is no conda on PATH. {GET_CONDA}"
