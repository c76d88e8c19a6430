"""From a fresh repository of this tree: a wheel, a git URL, and a clone under plain Snakemake."""

import os
import re
import shutil
import sys
import sysconfig

import pytest
import yaml
from alzflow.papers.registry import PAPERS
from harness import CHECKOUT, QUICK, call, copy_workflow, environment, read_rows

UV = (sys.executable, "-m", "uv")
IMPORT_ALL = """
import importlib, pkgutil, alzflow
for module in pkgutil.walk_packages(alzflow.__path__, "alzflow."):
    if not module.name.rpartition(".")[2].startswith("radiomics"):
        importlib.import_module(module.name)
print(alzflow.__file__)
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """It holds the working tree's files, less those that git would ignore."""
    folder = copy_workflow(tmp_path_factory.mktemp("repository"))
    for name in (".gitignore", "LICENSE", "README.md", "pyproject.toml"):
        shutil.copy(CHECKOUT / name, folder)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Test")):
        call(*git, *command, cwd=folder)
    return folder


def tiny_demo(venv, folder):
    """`alzflow demo` resumes a demo, so it is given a small one: tables alone, and one paper."""
    alzflow, study = venv / "bin" / "alzflow", folder / "demo"
    # Our own venv's programs are out of reach.
    options = {"cwd": folder, "env": environment(PATH=os.defpath)}
    call(alzflow, "simulate", study / "download", "--images=none", "--people=24", **options)
    (study / ".snakemake/alzflow").mkdir(parents=True)
    (study / ".snakemake/alzflow/demo").touch()
    settings = QUICK | {paper: {"blocks": ["texture"]} for paper in PAPERS if paper != "huang2017"}
    settings["xiao2017"] = QUICK["xiao2017"] | {"blocks": ["csf"]}
    settings |= {"cohort": {"adni": "download"}, "tasks": [["AD", "CN"]]}
    (study / "config.yaml").write_text(yaml.safe_dump(settings | {"audit": {"permutations": 2}}))
    assert "Done. The results, from SIMULATED data" in call(alzflow, "demo", **options)
    for part in ("xiao2017", "compare", "audit"):
        assert read_rows(study / "results" / part / "metrics.tsv")
    assert "Xiao et al" in (study / "results/report.html").read_text("utf-8")


def test_a_wheel_and_the_dependencies_that_it_declares_run_the_demo(repository, tmp_path):
    call(*UV, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, repository)
    venv, python = tmp_path / "venv", tmp_path / "venv/bin/python"
    call(sys.executable, "-m", "venv", "--without-pip", venv)
    locked = ("--constraints", CHECKOUT / "requirements.lock")
    call(*UV, "pip", "install", "--python", python, *locked, *tmp_path.glob("*.whl"))
    assert str(venv) in call(python, "-c", IMPORT_ALL, cwd=tmp_path)
    tiny_demo(venv, tmp_path)
    shutil.rmtree(venv)


def test_a_git_url_installs_and_runs_the_demo(repository, tmp_path):
    venv, python = tmp_path / "venv", tmp_path / "venv/bin/python"
    call(sys.executable, "-m", "venv", venv)
    call(python, "-m", "pip", "install", "--no-deps", f"git+{repository.as_uri()}")
    # It borrows our dependencies. A folder named in a .pth file does not bring our alzflow along.
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(venv) in call(python, "-c", "import alzflow; print(alzflow.__file__)", cwd=tmp_path)
    tiny_demo(venv, tmp_path)


def test_plain_snakemake_in_a_clone_plans_each_paper_with_and_without_settings(
    repository, tmp_path
):
    clone = tmp_path / "clone"
    call("git", "clone", repository, clone)

    def snakemake(*arguments):
        return call(sys.executable, "-m", "snakemake", *arguments, "--cores", 2, cwd=clone)

    def planned(*arguments):
        plan = snakemake(*arguments, "--dry-run", "--printshellcmds")
        assert f"{clone}/workflow_scripts/alzflow/workflow/launcher.py fit" in plan
        return set(re.findall(r"output: results/(\w+)/outputs.json", plan))

    snakemake("results/cohort/index.json")
    for paper in PAPERS:
        assert planned(paper) == {paper}
    assert call("git", "status", "--porcelain", cwd=clone) == ""

    settings = yaml.safe_load((clone / "config/demo.yaml").read_bytes())
    download = (clone / "results/simulated_download").rename(tmp_path / "download")
    (tmp_path / "my.yaml").write_text(
        yaml.safe_dump(settings | {"cohort": {"adni": str(download)}})
    )
    snakemake("results/cohort/index.json", "--configfile", tmp_path / "my.yaml")
    assert planned(*PAPERS, "--configfile", tmp_path / "my.yaml") == set(PAPERS)
