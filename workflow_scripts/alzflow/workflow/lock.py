"""One run of a study at a time, by locks that the system frees when their process dies."""

import fcntl
import sys
from functools import cache
from pathlib import Path
from typing import IO

from alzflow.errors import InputError
from alzflow.workflow.handover import withdraw_earlier
from alzflow.workflow.launcher import JOBS_LOCK, STATE


@cache
def hold_study(study: Path) -> IO[str] | None:
    """Hold the study until this process ends. None means that its file system has no locks."""
    (study / STATE).mkdir(parents=True, exist_ok=True)
    lock = (study / STATE / "run.lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(
            f"Another run is working in {study}. Wait for it to finish, or stop it first."
        ) from None
    except OSError:
        lock.close()
        return None
    withdraw_earlier(study)
    with (study / JOBS_LOCK).open("a") as jobs:
        try:
            fcntl.flock(jobs, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for the last jobs of a run that was killed.", file=sys.stderr)
            fcntl.flock(jobs, fcntl.LOCK_EX)
    return lock
