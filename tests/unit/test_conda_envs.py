"""Getting ready for `--sdm conda`, with stand-ins for conda and for Snakemake's env builder."""

import fcntl
import os
from types import SimpleNamespace

import pytest
from alzflow.errors import InputError
from alzflow.workflow import conda_envs
from snakemake.deployment.conda import Env
from snakemake.settings.types import DeploymentMethod, DeploymentSettings


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    (tmp_path / "conda").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("platform.system", lambda: "Linux")
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr(Env, "create", Env.create)


def with_conda(**options):
    return DeploymentSettings(deployment_method={DeploymentMethod.CONDA}, **options)


def test_studies_share_a_cache_unless_the_user_names_one(tmp_path):
    plain, usual, own = DeploymentSettings(), with_conda(), with_conda(conda_prefix="/site/envs")
    assert [conda_envs.use_conda(each) for each in (plain, usual, own)] == [False, True, True]
    assert plain.conda_prefix is None
    assert usual.conda_prefix == str(tmp_path / "cache/alzflow/conda")
    assert own.conda_prefix == "/site/envs"


def test_a_missing_conda_says_how_to_get_one(tmp_path):
    (tmp_path / "conda").unlink()
    with pytest.raises(InputError, match="Install Miniforge"):
        conda_envs.use_conda(with_conda())
    assert conda_envs.use_conda(with_conda(conda_base_path=tmp_path))


def test_another_platform_is_told_to_do_without(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with pytest.raises(InputError, match="pinned for Linux on x86-64"):
        conda_envs.use_conda(with_conda())


def test_an_env_is_built_by_one_run_at_a_time_and_apart_from_the_hosts_packages(
    tmp_path, monkeypatch
):
    def create(env, dryrun=False):
        with (tmp_path / "build.lock").open("a") as other:
            try:
                fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return "locked", os.environ["PYTHONPATH"]
        return "free", os.environ["PYTHONPATH"]

    monkeypatch.setattr(conda_envs, "_create", create)
    monkeypatch.setenv("PYTHONPATH", "host")
    conda_envs.use_conda(with_conda())
    env = SimpleNamespace(address=str(tmp_path / "abc_"))
    assert Env.create(env) == ("locked", "")
    (tmp_path / "abc_.env_setup_done").touch()
    assert Env.create(env) == ("free", "host")
