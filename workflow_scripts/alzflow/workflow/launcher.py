"""Starts one step: `python launcher.py STEP THREADS LOG < arguments.json`, from the study folder.

It is run by path, often in a conda env where alzflow is not installed, and takes nothing but
alzflow from the installation that it lies in.
"""

import errno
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
import subprocess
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
JOB_RECORDS = STATE / "jobs"
PATH_KEY = "$path"
# Precedes the last lines of a failed job's log, which are the ones meant for the user.
FAILURE_MARK = "== The step failed =="
QUOTES_LOGS = "ALZFLOW_QUOTES_LOGS"
DISK_FULL = "The disk is full, or over its quota. Make room for the study and under TMPDIR."
OUT_OF_MEMORY = (
    "Give it more memory: lower `--cores`, or on a cluster raise its `mem_mb` with "
    "`--set-resources`."
)
# A failed job's half-written file is removed, which leaves a full disk about this much room.
_NO_ROOM_BYTES = 50_000_000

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
    """The step runs in a child, since a process that is killed for its memory cannot say so."""
    worker = os.fork()
    if not worker:
        code = _work(step, threads, log)
        gc.freeze()  # else Python searches all that the step made once more, as it exits
        return code
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: os.kill(worker, number))
    _, status, usage = os.wait4(worker, 0)
    code = os.waitstatus_to_exitcode(status)
    if code >= 0:
        return code
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cause = f"crashed ({signal.strsignal(-code)})."
    if code == -signal.SIGKILL:
        cause = f"was killed at {megabytes:.0f} MB, as happens when memory runs out. "
        cause += OUT_OF_MEMORY
    return _fail(f"The {step} step {cause}", log)


def _work(step: str, threads: str, log: str) -> int:
    arguments = json.load(sys.stdin, object_hook=_restore_path)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _stop)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, threads))
    _load_package()
    from alzflow.errors import InputError

    try:
        with _output_to(log), job_lock(), _private_temporary_folder(log):
            _place_caches()
            _import_step(step).run(**arguments)
            _record_versions(step, log)
    except InputError as error:
        return _fail(str(error), log)
    except Exception as error:
        message = f"The {step} step failed: {type(error).__name__}: {error}"
        return _fail(f"{message}\n{_shortage(error)}".strip(), log, traceback.format_exc())
    return 0


def _stop(number: int, _: Any) -> None:
    # It may come twice, from the terminal and from the parent, and must not cut the tidying short.
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def _shortage(error: Exception) -> str:
    killed = (
        isinstance(error, subprocess.CalledProcessError) and error.returncode == -signal.SIGKILL
    )
    if killed or isinstance(error, MemoryError):
        return f"It ran out of memory. {OUT_OF_MEMORY}"
    # Compiled libraries report a failed write in their own words.
    refused = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    return DISK_FULL if refused or lacks_room(Path()) else ""


def lacks_room(study: Path) -> bool:
    places = (study, tempfile.gettempdir())
    return any(shutil.disk_usage(place).free < _NO_ROOM_BYTES for place in places)


def _fail(message: str, log: str, details: str = "") -> int:
    # `alzflow run` quotes the log itself, which also works for a job on another machine.
    is_quoted = QUOTES_LOGS in os.environ
    try:
        with Path(log).open("a", encoding="utf-8", errors="backslashreplace") as stream:
            stream.write(f"{details}{FAILURE_MARK}\n{message}\n")
    except OSError:  # the disk is full
        is_quoted = False
    if not is_quoted:
        print(message, file=sys.stderr)
    return 1


def _import_step(step: str) -> ModuleType:
    """Imports make many objects and no garbage. Searching them takes a fifth of a short job."""
    gc.disable()
    module = importlib.import_module(f"alzflow.steps.{step}")
    gc.freeze()
    gc.enable()
    return module


def job_record(log: str) -> str:
    """The file that says what a job ran with, named as its log and that log's folder."""
    folder, name = f"logs/{log}".removesuffix(".log").split("/")[-2:]
    return f"{JOB_RECORDS}/{folder}/{name}.json"


def _record_versions(step: str, log: str) -> None:
    """Libraries may be upgraded, or differ between envs, so only the job itself can tell."""
    from importlib.metadata import version

    from alzflow.files import write_json
    from alzflow.version import VERSION

    versions = {"alzflow": VERSION, "python": sys.version.split()[0]}
    versions |= {name: version(name) for key, name in _LIBRARIES.items() if key in sys.modules}
    write_json(Path(job_record(log)), {"step": step, "versions": versions})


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
        with suppress(OSError):  # else it would follow the message of a failure
            sys.stdout.flush()
        os.dup2(terminal, 2)


@contextmanager
def job_lock() -> Iterator[None]:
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
    shared = tempfile.gettempdir()
    with tempfile.TemporaryDirectory(prefix=f"alzflow-{job}-") as folder:
        os.environ["TMPDIR"] = tempfile.tempdir = folder
        try:
            yield
        finally:
            tempfile.tempdir = shared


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
