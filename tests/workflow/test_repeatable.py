"""The same study gives the same bytes, however its run is spread over cores or broken off."""

import os
import random
import shutil
import signal
import subprocess
import time

from harness import ALZFLOW, USUAL, Project

KILLS = 10
# They hold paths.
MAY_DIFFER = ("index.json", "scans.tsv")


def contents(project):
    parts = ("derivatives", "features", "xiao2017", "cohort")
    files = (file for part in parts for file in (project.results / part).rglob("*"))
    return {
        file.relative_to(project.results).as_posix(): file.read_bytes()
        for file in files
        if file.is_file() and file.name not in MAY_DIFFER
    }


def kill_outright(project, after_jobs, and_seconds):
    """With all its jobs, as a power cut does. Counting jobs spreads the kills on any machine."""
    command = [ALZFLOW, "run", project.study, *USUAL, "--cores=1"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, **options) as run:
        done, lines = 0, []
        while done < after_jobs:
            lines.append(run.stderr.readline())
            assert lines[-1], "".join(lines)
            done += lines[-1].startswith("[")
        time.sleep(and_seconds)
        os.killpg(run.pid, signal.SIGKILL)
        assert "Failed" not in "".join([*lines, run.stderr.read()])
    assert run.returncode == -signal.SIGKILL


def test_ten_kills_on_one_core_end_as_an_unbroken_run_on_all(finished, tmp_path):
    project = Project(tmp_path)
    shutil.copytree(finished.project.input, project.input)
    project.study.mkdir()
    shutil.copy(finished.project.study / "config.yaml", project.study)
    draw = random.Random(0)
    # The run has some forty jobs. The first kill comes while it starts up.
    for after_jobs in [0, *(draw.randint(1, 3) for _ in range(KILLS - 1))]:
        kill_outright(project, after_jobs, draw.uniform(0, 0.8))
    project.run(*USUAL, "--cores=1")

    found, expected = contents(project), contents(finished.project)
    assert {"xiao2017/predictions.tsv", "xiao2017/provenance.json"} <= found.keys()
    assert found.keys() == expected.keys()
    assert [name for name in found if found[name] != expected[name]] == []
