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
    assert outer(tables, "--set-scatter=fit=9").count("rule alzflow_fit_share:") == 2
    assert not list(tables.study.rglob("*.pickle"))
    aucs = (tables.study / "aucs.tsv").read_text()
    assert "nested\t1 vs 0\tcsf" in aucs
    assert not (tables.results / "sanchez2021").exists()
    assert "Nothing to be done" in outer(tables)
    assert "paper=sanchez2021" in outer(tables, "alzflow_all", "--dry-run")

    # Whether the folds are shared out changes no result, and so reruns none.
    (fit,) = tables.results.glob("xiao2017/fits/*_nested.json")
    gathered, target = fit.read_bytes(), fit.relative_to(tables.study)
    assert "fit_share" not in outer(tables, target, "--force")
    assert fit.read_bytes() == gathered
    assert "Nothing to be done" in outer(tables, target, "--set-scatter=fit=2")


def test_a_module_plans_the_same_scans_as_the_command(project):
    planned = re.findall(r"^rule (\w+):", outer(project, "--dry-run"), re.MULTILINE)
    assert planned == ["aucs"]


def test_a_prefix_is_refused(tables):
    prefixed = SNAKEFILE.replace("    config:\n", '    prefix: "elsewhere"\n    config:\n')
    assert "Remove its `prefix`" in outer(tables, snakefile=prefixed, succeeds=False)
