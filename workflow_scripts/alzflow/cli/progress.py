"""A Snakemake logger plugin: a progress bar on a terminal, and one line a job elsewhere."""

import logging
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from alzflow.workflow.launcher import DISK_FULL, FAILURE_MARK, lacks_room

# Snakemake's own account of a failed job, which repeats the whole command.
_ECHOES = ("RuleException", "Exiting because a job", "At least one job", "WorkflowError:\nAt least")


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = False
    has_filter = True
    has_formatter = True
    needs_rulegraph = False

    def __post_init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._bar = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=None)
        self._running: dict[int, tuple[str, list[Path]]] = {}
        self._finished = ""
        self._study = Path()

    def emit(self, record: logging.LogRecord) -> None:
        details: dict[str, Any] = vars(record)
        event, message = details.get("event"), record.getMessage()
        if event == LogEvent.JOB_INFO:
            name = " ".join([details["rule_name"], *details["wildcards"].values()])
            # Snakemake may have left the study folder by the time that a failure is shown.
            self._study = Path.cwd()
            logs = [self._study / log for log in details["log"]]
            self._running[details["jobid"]] = name, logs
            self._bar.start()
        elif event == LogEvent.JOB_FINISHED:
            self._finished, _ = self._running.pop(details["job_id"], ("", []))
        elif event == LogEvent.PROGRESS:
            self._bar.update(self._task, completed=details["done"], total=details["total"])
            if self._bar.disable:
                self._say(f"[{details['done']}/{details['total']}] {self._finished}")
        elif event == LogEvent.JOB_ERROR:
            # Snakemake reports each failure again at the end of the run.
            if details["jobid"] in self._running:
                self._report([details], details["rule_msg"])
        elif event == LogEvent.GROUP_ERROR:
            steps = [job for job in details["job_error_info"] if job["jobid"] in self._running]
            if steps:
                self._report(steps, " ".join(details["aux_logs"]))
        elif message.startswith("Nothing to be done"):
            self._say("Everything is up to date.")
        elif message.startswith("Creating conda environment"):
            self._say(message)  # it takes minutes
        elif record.levelno >= logging.WARNING and not message.startswith(_ECHOES):
            self._say(message)
        names = [name for name, _ in self._running.values()]
        self._bar.update(self._task, description=", ".join(names[:2]) + ", ..." * (len(names) > 2))

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
        super().close()

    def _report(self, failed: list[dict[str, Any]], from_scheduler: str | None) -> None:
        """All the steps of a cluster's group fail together. Those that say why are at fault."""
        steps = [self._running.pop(job["jobid"]) for job in failed]
        at_fault = [step for step in steps if _explanation(step[1])]
        together = ", ".join(name for name, _ in steps), [log for _, own in steps for log in own]
        for name, logs in at_fault or [together]:
            self._say(_failure(name, logs, self._study, from_scheduler))

    def _say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True)


def _failure(job: str, logs: list[Path], study: Path, from_scheduler: str | None) -> str:
    message = _explanation(logs)
    if not message and lacks_room(study):
        message = DISK_FULL
    elif not message:
        message = "It ended without a message: it was killed, or ran out of memory or time."
    if from_scheduler:
        message += f"\nFrom the scheduler: {from_scheduler}"
    return f"\nFailed: {job}\n{message}\nLog: {', '.join(map(str, logs))}\n"


def _explanation(logs: list[Path]) -> str:
    written = "".join(log.read_text("utf-8", "replace") for log in logs if log.exists())
    _, marked, message = written.rpartition(FAILURE_MARK)
    return message.strip() if marked else ""
