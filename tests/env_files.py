"""What the envs pin, and what the rules' steps need of them."""

import re
import sys
from collections import defaultdict
from functools import cache

import yaml
from alzflow.layout import workflow_root
from alzflow.papers.registry import PAPERS
from alzflow.workflow.code_hash import import_closure, imported_names

ENVS = {path.stem: path for path in sorted((workflow_root() / "envs").glob("*.yaml"))}


def pins(env):
    """Those for conda, and those for pip."""
    *conda, section = yaml.safe_load(ENVS[env].read_text())["dependencies"]
    return conda, section["pip"]


@cache
def sources_by_env():
    """The modules that each env's rules can load."""
    text = "".join(path.read_text() for path in (workflow_root() / "rules").glob("*.smk"))
    rules = re.findall(r'"\.\./envs/(\w+)\.yaml".*?step\(\s*"(\w+)"(.*?)shell:', text, re.DOTALL)
    assert text.count("conda:") == text.count("shell:"), "a rule has no env"
    assert len(rules) == text.count(" LAUNCH\n")
    sources = defaultdict(set)
    for env, step, arguments in rules:
        named = re.findall(r'"(alzflow\.\S+)"', arguments)
        loads = {name.format(paper=paper) for name in named for paper in PAPERS}
        sources[env] |= import_closure(f"alzflow.steps.{step}", *loads)
    return dict(sources)


def libraries(sources):
    imported = {name.split(".")[0] for source in sources for name in imported_names(source)}
    return imported - sys.stdlib_module_names - {"alzflow"}
