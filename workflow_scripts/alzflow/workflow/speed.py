"""What keeps Snakemake quick on a plan of tens of thousands of jobs."""

import atexit
import gc
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000
# Snakemake's default: jobs, and seconds.
_USUAL_RATE = (100, 1)


def collect_garbage_rarely() -> None:
    """A large plan is millions of objects that all stay in use, up to the end of the process."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def lift_rate_limit(workflow: Any) -> None:
    """It leaves a repeating timer behind each job, and every tick plans all waiting jobs again.

    A cluster keeps it, and so does a user who has chosen a rate.
    """
    scheduling = workflow.scheduling_settings
    rate = scheduling and scheduling.max_jobs_per_timespan
    if rate and workflow.local_exec and (rate.max_jobs, rate.timespan) == _USUAL_RATE:
        scheduling.max_jobs_per_timespan = None


def with_signature(function: F) -> F:
    """Else Snakemake works it out afresh for every job, which costs more than the call."""
    function.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return function
