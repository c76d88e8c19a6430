"""`make pins`: writes requirements.lock, and from it an env for each dependency group."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]
LOCK = "requirements.lock"
PYTHON = "3.11"
# PyRadiomics has no wheel for a later Python, so its env cannot follow the lock.
OWN_PYTHON = {"radiomics": "3.9"}
CHANNEL = "conda-forge"
HEADER = "# Written by `make pins` from pyproject.toml.\n"
# Conda brings these along with pip, which would replace them if an env pinned another version.
_WITH_PIP = ("packaging", "setuptools", "wheel")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upgrade", action="store_true", help="take the newest of everything")
    upgrade = parser.parse_args().upgrade
    if not shutil.which("conda"):
        sys.exit("This needs `conda` on PATH. docs/install.md says how to get it.")
    lock = ROOT / LOCK
    options = ["pyproject.toml", "--extra=dev", "--universal", f"--python-version={PYTHON}"]
    pins = _solve_pip(options, [] if upgrade else lock.read_text().splitlines())
    lock.write_text(HEADER + "".join(f"{pin}\n" for pin in pins))
    for name in tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]:
        _pin_env(name, upgrade)


def _pin_env(name: str, upgrade: bool) -> None:
    file = ROOT / "envs" / f"{name}.yaml"
    conda, pip = [f"python={OWN_PYTHON.get(name, PYTHON)}", "pip"], []
    if file.exists() and not upgrade:
        *conda, section = yaml.safe_load(file.read_text())["dependencies"]
        conda = [pin for pin in conda if pin.partition("=")[0] not in _WITH_PIP]
        pip = section["pip"]
    python = _solve_conda(*conda)["python"]
    options = [f"--group={name}", f"--python-version={python}"]
    options += ["--python-platform=x86_64-manylinux_2_28"]
    options += [] if name in OWN_PYTHON else [f"--constraints={LOCK}"]
    pip = _solve_pip(options, pip)
    solved = _solve_conda(*conda, *(pin for pin in pip if pin.partition("=")[0] in _WITH_PIP))
    lines = ["channels:", f"  - {CHANNEL}", "dependencies:"]
    lines += [f"  - {package}={version}" for package, version in sorted(solved.items())]
    lines += ["  - pip:", *(f"      - {pin}" for pin in pip)]
    file.write_text(HEADER + "".join(f"{line}\n" for line in lines))


def _solve_pip(options: list[str], preferred: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        # uv keeps the versions that it finds in its output, where they still fit.
        output = Path(folder, "pins.txt")
        output.write_text("\n".join(preferred))
        plain = ["--quiet", "--no-annotate", "--no-header", f"--output-file={output}"]
        _call(sys.executable, "-m", "uv", "pip", "compile", *options, *plain)
        return output.read_text().splitlines()


@cache
def _solve_conda(*wanted: str) -> dict[str, str]:
    source = ["--override-channels", f"--channel={CHANNEL}", "--platform=linux-64"]
    trial = ["--dry-run", "--json", "--name=alzflow-pins", "--no-default-packages"]
    plan = json.loads(_call("conda", "create", *trial, *source, *wanted))
    return {package["name"]: package["version"] for package in plan["actions"]["LINK"]}


def _call(*command: str) -> str:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}\nThis failed: {' '.join(command)}")
    return done.stdout


if __name__ == "__main__":
    main()
