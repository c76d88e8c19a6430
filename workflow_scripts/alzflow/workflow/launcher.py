"""Starts one step: `python launcher.py STEP THREADS LOG < arguments.json`, from the study folder.

It is run by path, often in a conda env where alzflow is not installed, and takes nothing but
alzflow from the installation that it lies in.
"""

import faulthandler
import fcntl
import gc
import hashlib
import importlib
import importlib.util
import json
import os
import shutil
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

STATE = Path(".snakemake/alzflow")
JOBS_LOCK = STATE / "jobs.lock"
# What each job ran with, in a folder named as that of its log.
JOB_RECORDS = STATE / "jobs"
PATH_KEY = "$path"
# Precedes the last lines of a failed job's log, which are the ones meant for the user.
FAILURE_MARK = "== The step failed =="
QUOTES_LOGS = "ALZFLOW_QUOTES_LOGS"

_THREAD_VARIABLES = (
    "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# The libraries that shape results: their modules, and the names under which they are installed.
_LIBRARIES = {
    "ants": "antspyx",
    "picsl_greedy": "picsl-greedy",
    "radiomics": "pyradiomics",
    "sklearn": "scikit-learn",
    "SimpleITK": "simpleitk",
    "bed_reader": "bed-reader",
} | {
    name: name
    for name in ("cyvcf2", "dcm2niix", "matplotlib", "nibabel", "numba", "numpy", "pandas", "scipy")
}


def main(step: str, threads: str, log: str) -> int:
    arguments = json.load(sys.stdin, object_hook=_restore_path)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, threads))
    _load_package()
    from alzflow.errors import InputError

    with _output_to(log):
        try:
            with _job_lock(), _private_temporary_folder(log):
                _place_caches()
                _import_step(step).run(**arguments)
                _record_versions(step, Path(log))
        except InputError as error:
            message = str(error)
        except Exception as error:
            traceback.print_exc()
            message = f"The {step} step failed: {type(error).__name__}: {error}"
        else:
            return 0
        print(FAILURE_MARK, message, sep="\n", file=sys.stderr)
    # `alzflow run` quotes the log itself, which also works for a job on another machine.
    if QUOTES_LOGS not in os.environ:
        print(message, file=sys.stderr)
    return 1


def _import_step(step: str) -> ModuleType:
    """Imports make many objects and no garbage. Searching them takes a fifth of a short job."""
    gc.disable()
    module = importlib.import_module(f"alzflow.steps.{step}")
    gc.freeze()
    gc.enable()
    return module


def _record_versions(step: str, log: Path) -> None:
    """Libraries may be upgraded, or differ between envs, so only the job itself can tell."""
    from importlib.metadata import version

    from alzflow.files import write_json
    from alzflow.version import VERSION

    versions = {"alzflow": VERSION, "python": sys.version.split()[0]}
    versions |= {name: version(name) for key, name in _LIBRARIES.items() if key in sys.modules}
    record = JOB_RECORDS / (log.parent.name or "logs") / f"{log.stem}.json"
    write_json(record, {"step": step, "versions": versions})


def _restore_path(entry: dict[str, Any]) -> Any:
    return Path(entry[PATH_KEY]) if PATH_KEY in entry else entry


def _load_package() -> None:
    """Putting its folder on sys.path would bring along all of the host's site-packages."""
    source = Path(__file__).resolve().parents[1] / "__init__.py"
    spec = importlib.util.spec_from_file_location("alzflow", source)
    assert spec is not None
    assert spec.loader is not None
    sys.modules["alzflow"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["alzflow"])


@contextmanager
def _output_to(log: str) -> Iterator[None]:
    """Redirect the descriptors, since compiled libraries and child processes write to them."""
    terminal = os.dup(2)
    with Path(log).open("wb") as stream:
        os.dup2(stream.fileno(), 1)
        os.dup2(stream.fileno(), 2)
    faulthandler.enable()
    try:
        yield
    finally:
        os.dup2(terminal, 2)


@contextmanager
def _job_lock() -> Iterator[None]:
    """Let the next run see that this job has outlived a killed Snakemake."""
    STATE.mkdir(parents=True, exist_ok=True)
    with JOBS_LOCK.open("a+") as lock:
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(lock, fcntl.LOCK_SH)
        yield


@contextmanager
def _private_temporary_folder(log: str) -> Iterator[None]:
    job = hashlib.sha256(os.fsencode(Path(log).absolute())).hexdigest()[:16]
    for left_by_a_kill in Path(tempfile.gettempdir()).glob(f"alzflow-{job}-*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"alzflow-{job}-") as folder:
        os.environ["TMPDIR"] = tempfile.tempdir = folder
        yield


def _place_caches() -> None:
    """Keep compiled code and font lists out of the installation, which may be read-only."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "alzflow"
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        cache = STATE.absolute()
    os.environ.setdefault("NUMBA_CACHE_DIR", str(cache / "numba"))
    # A folder of our own also keeps the user's matplotlibrc from restyling the figures.
    os.environ.update(MPLCONFIGDIR=str(cache / "matplotlib"), MPLBACKEND="Agg")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
