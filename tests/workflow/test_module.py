"""Another workflow uses ours as a Snakemake module, as the manual shows."""

import re
import sys

import yaml
from harness import CHECKOUT, call

MANUAL = (CHECKOUT / "docs" / "install.md").read_text("utf-8")
(SNAKEFILE,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def outer(project, *arguments, snakefile=SNAKEFILE, **options):
    settings = yaml.safe_load((project.study / "config.yaml").read_bytes())
    (project.study / "outer.yaml").write_text(yaml.safe_dump({"alzflow": settings, "own": 1}))
    (project.study / "Snakefile").write_text(snakefile)
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores=2"]
    return call(*command, "--configfile=outer.yaml", cwd=project.study, **options)


def test_the_manuals_workflow_gets_a_papers_results_and_no_more(tables):
    outer(tables)
    aucs = (tables.study / "aucs.tsv").read_text()
    assert "nested\t1 vs 0\tcsf" in aucs
    assert not (tables.results / "sanchez2021").exists()
    assert "Nothing to be done" in outer(tables)
    assert "paper=sanchez2021" in outer(tables, "alzflow_all", "--dry-run")


def test_a_module_plans_the_same_scans_as_the_command(project):
    planned = re.findall(r"^rule (\w+):", outer(project, "--dry-run"), re.MULTILINE)
    assert planned == ["aucs"]


def test_a_prefix_is_refused(tables):
    prefixed = SNAKEFILE.replace("    config:\n", '    prefix: "elsewhere"\n    config:\n')
    assert "Remove its `prefix`" in outer(tables, snakefile=prefixed, succeeds=False)
