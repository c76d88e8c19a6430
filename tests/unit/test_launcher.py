"""The launcher, copied into a toy package whose one step the test writes."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from alzflow.files import read_json
from alzflow.layout import PACKAGE
from alzflow.workflow.launcher import FAILURE_MARK, JOB_RECORDS


@pytest.fixture
def launch(tmp_path):
    package = tmp_path / "host" / "alzflow"
    shared = ("__init__.py", "errors.py", "files.py", "version.py")
    for name in (*shared, "steps/__init__.py", "workflow/launcher.py"):
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PACKAGE / name, package / name)
    (tmp_path / "host" / "only_on_the_host.py").touch()
    (tmp_path / "tmp").mkdir()

    def launch(body, cache=tmp_path / "cache", **arguments):
        (package / "steps" / "toy.py").write_text(
            "import os, tempfile\nfrom alzflow.errors import InputError\n"
            f"def run(**arguments):\n    {body}"
        )
        done = subprocess.run(
            [sys.executable, "-P", package / "workflow" / "launcher.py", "toy", "3", "log"],
            input=json.dumps(arguments),
            cwd=tmp_path,
            env={"TMPDIR": str(tmp_path / "tmp"), "XDG_CACHE_HOME": str(cache)},
            capture_output=True,
            text=True,
        )
        return done.returncode, done.stdout + done.stderr, (tmp_path / "log").read_text()

    return launch


def test_arguments_arrive_and_output_goes_to_the_log(launch):
    result = launch("print(arguments)", files=[{"$path": "a b"}], n=1)
    assert result == (0, "", "{'files': [PosixPath('a b')], 'n': 1}\n")


@pytest.mark.parametrize("library", ["NUMBA_NUM", "OPENBLAS_NUM", "ITK_GLOBAL_DEFAULT_NUMBER_OF"])
def test_libraries_get_the_rule_s_threads(launch, library):
    assert launch(f"print(os.environ['{library}_THREADS'])")[2] == "3\n"


def test_a_job_records_the_versions_of_the_libraries_that_it_loaded(launch, tmp_path):
    launch("import numpy")
    record = read_json(tmp_path / JOB_RECORDS / "logs" / "log.json")
    assert record["step"] == "toy"
    assert record["versions"].keys() == {"alzflow", "python", "numpy"}
    assert record["versions"]["numpy"] == np.__version__


def test_nothing_else_comes_from_the_host(launch):
    status, screen, _ = launch("import only_on_the_host")
    assert status == 1
    assert "No module named 'only_on_the_host'" in screen


def test_bad_input_is_shown_without_a_traceback(launch):
    expected = (1, "Mend it.\n", f"{FAILURE_MARK}\nMend it.\n")
    assert launch("raise InputError('Mend it.')") == expected


def test_a_full_disk_is_named_and_its_temporary_files_go(launch, tmp_path):
    status, screen, log = launch("tempfile.mkstemp(); raise OSError(28, os.strerror(28))")
    assert status == 1
    assert os.strerror(28) in screen
    assert "Traceback" in log
    assert not list((tmp_path / "tmp").iterdir())


def test_a_crash_leaves_its_place_in_the_log(launch):
    status, _, log = launch("os.abort()")
    assert status != 0
    assert "toy.py" in log


def test_caches_go_to_the_study_when_the_user_s_folder_is_unusable(launch, tmp_path):
    show = "print(os.environ['NUMBA_CACHE_DIR'])"
    assert launch(show)[2] == f"{tmp_path}/cache/alzflow/numba\n"
    assert launch(show, cache=tmp_path / "log")[2] == f"{tmp_path}/.snakemake/alzflow/numba\n"
