"""Running FreeSurfer or FastSurfer on one scan."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from alzflow.cohort.freesurfer.stats import Subject, read_subject, stats_files
from alzflow.errors import InputError
from alzflow.imaging.surfer import PROGRAMS, find_program
from alzflow.imaging.volume import Volume

# recon-all stops at a larger field of view, unless it is told to crop.
LARGEST_FIELD_MM = 256


def reconstruct(scan: Volume, program: str, options: Sequence[str], subject: Path) -> Subject:
    """Replace the folder `subject` with what the program makes of the scan, even if it fails.

    The work is done in a temporary folder: both programs are shell scripts that do not quote
    their paths, and a study's may have spaces.
    """
    executable, name = find_program(program), subject.name
    threads = os.environ.get("OMP_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory() as scratch:
        t1 = Path(scratch) / "t1.nii.gz"
        scan.save(t1)
        if program == "fastsurfer":
            arguments = ["--t1", str(t1), "--sid", name, "--sd", scratch, "--threads", threads]
        else:
            arguments = ["-i", str(t1), "-s", name, "-sd", scratch, "-all", "-openmp", threads]
            if (scan.spacing * scan.shape).max() > LARGEST_FIELD_MM:
                arguments.append("-cw256")
        code = _call([executable, *arguments, *options], scratch)
        if subject.exists():
            shutil.rmtree(subject)
        if (Path(scratch) / name).exists():
            subject.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(scratch) / name, subject)
    files = stats_files(subject)
    if code or not files:
        outcome = f"stopped with exit code {code}" if code else "wrote no stats/aseg.stats"
        raise InputError(
            f"{PROGRAMS[program]} {outcome} on {name}. Its output is in this job's log, and what "
            f"it made is in {subject}. Mend the cause, such as a missing licence. If it is the "
            f"scan, leave that out with `qc: {{reject: [{name}]}}` in config.yaml."
        )
    return read_subject(files)


def _call(command: Sequence[str], subjects: str) -> int:
    """A stopped job takes the script's children with it, which would run on for hours."""
    print(shlex.join(command), flush=True)
    environment = os.environ | {"SUBJECTS_DIR": subjects}
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, env=environment, process_group=0
    ) as process:
        try:
            return process.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
