"""The lock and the conda envs are in step with pyproject.toml and the code. If not: `make pins`."""

import re
import tomllib
from importlib.metadata import packages_distributions, requires

import pytest
import yaml
from alzflow.layout import PACKAGE, workflow_root
from alzflow.version import VERSION
from env_files import ENVS, libraries, pins, sources_by_env
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PYPROJECT = tomllib.loads((workflow_root() / "pyproject.toml").read_text())
PROJECT, GROUPS = PYPROJECT["project"], PYPROJECT["dependency-groups"]
LOCKED = [
    Requirement(line)
    for line in (workflow_root() / "requirements.lock").read_text().splitlines()
    if not line.startswith("#")
]
FOLLOW_THE_LOCK = sorted(ENVS.keys() - {"radiomics"})


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def distributions(modules):
    providers = packages_distributions() | {"radiomics": ["pyradiomics"]}
    return {canonicalize_name(providers.get(module, [module])[0]) for module in modules}


def applies(requirement, env):
    python = dict(pin.split("=") for pin in pins(env)[0])["python"]
    there = {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    there |= {"sys_platform": "linux", "platform_system": "Linux", "extra": ""}
    return not requirement.marker or requirement.marker.evaluate(there)


def test_the_lock_holds_every_dependency_and_no_address():
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in LOCKED}
    development = PROJECT["optional-dependencies"]["dev"]
    for wanted in map(Requirement, PROJECT["dependencies"] + development):
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier
    assert not any(pin.url for pin in LOCKED)


def test_the_package_declares_what_it_imports():
    imported = distributions(libraries(PACKAGE.rglob("*.py")))
    assert imported - names(PROJECT["dependencies"]) == {"pyradiomics"}


def test_every_env_has_a_group_and_a_rule():
    assert ENVS.keys() == GROUPS.keys() == sources_by_env().keys()


@pytest.mark.parametrize("env", ENVS)
def test_an_env_holds_exact_versions_from_conda_forge_and_pypi(env):
    assert yaml.safe_load(ENVS[env].read_text())["channels"] == ["conda-forge"]
    conda, pip = pins(env)
    assert [pin for pin in conda if not re.fullmatch(r"[\w.-]+=\d[\w.]*", pin)] == []
    assert [pin for pin in pip if not re.fullmatch(r"[\w.-]+==\d[\w.]*", pin)] == []
    versions = dict(pin.split("==") for pin in pip)
    for wanted in map(Requirement, GROUPS[env]):
        assert versions[wanted.name] in wanted.specifier


@pytest.mark.parametrize("env", ENVS)
def test_a_group_lists_what_its_steps_import_or_read_data_from(env):
    sources = sources_by_env()[env]
    text = "".join(source.read_text("utf-8") for source in sources)
    holding_data = set(re.findall(r'packaged_file\(\s*"(\w+)"', text))
    assert distributions(libraries(sources) | holding_data) - names(GROUPS[env]) == set()


@pytest.mark.parametrize("env", FOLLOW_THE_LOCK)
def test_an_env_is_its_group_with_all_that_follows_at_the_locked_versions(env):
    locked = {pin.name: f"{pin.name}{pin.specifier}" for pin in LOCKED if applies(pin, env)}
    needed, pending = set(), names(GROUPS[env])
    while pending:
        needed |= pending
        listed = (line for name in pending for line in requires(name) or ())
        pending = names(line for line in listed if applies(Requirement(line), env)) - needed
    assert set(pins(env)[1]) == {locked[name] for name in needed}


def test_the_citation_is_of_this_release():
    citation = yaml.safe_load((workflow_root() / "CITATION.cff").read_text("utf-8"))
    assert (citation["version"], citation["license"]) == (VERSION, PROJECT["license"])
