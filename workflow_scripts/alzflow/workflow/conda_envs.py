"""Running under `--sdm conda`: what it needs, and one cache of envs for all studies."""

import fcntl
import os
import platform
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

from snakemake.deployment.conda import MIN_CONDA_VER, Env, get_env_setup_done_flag_file
from snakemake.settings.types import DeploymentMethod

from alzflow.errors import InputError

GET_CONDA = (
    f"It must be conda {MIN_CONDA_VER} or later: mamba or micromamba alone will not do. Install "
    "Miniforge (https://conda-forge.org/download), load your cluster's conda module, or run "
    "`micromamba create -p ~/conda -c conda-forge conda` and add ~/conda/bin to the end of PATH."
)
# Else pip takes the host's packages for the env's own, and leaves them out or replaces them.
_ISOLATED_PIP = {"PYTHONNOUSERSITE": "1", "PYTHONPATH": "", "PIP_USER": "0"}
_create = Env.create


def use_conda(deployment: Any) -> bool:
    """Whether Snakemake's deployment settings ask for conda. If so, complete them."""
    if DeploymentMethod.CONDA not in deployment.deployment_method:
        return False
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise InputError(
            "The conda envs are pinned for Linux on x86-64. Run without `--sdm conda` here."
        )
    # A cluster's job is told where conda is.
    if not (deployment.conda_base_path or shutil.which("conda")):
        raise InputError(f"`--sdm conda` finds no `conda` on PATH. {GET_CONDA}")
    deployment.conda_prefix = deployment.conda_prefix or str(shared_cache())
    Env.create = _create_alone  # type: ignore[assignment]
    return True


def shared_cache() -> Path:
    """Snakemake hashes this path into its records, so a release that moved it would rerun all."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "alzflow", "conda")


def _create_alone(env: Env, dryrun: bool = False) -> str:
    """Snakemake deletes an unfinished env, even one that another study's run is building."""
    folder = Path(env.address)
    if dryrun or get_env_setup_done_flag_file(folder).exists():
        return _create(env, dryrun)
    with _locked(folder.with_name("build.lock")), patch.dict(os.environ, _ISOLATED_PIP):
        return _create(env)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(stack.enter_context(path.open("a")), fcntl.LOCK_EX)
        yield
