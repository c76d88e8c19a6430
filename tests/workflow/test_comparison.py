"""`compare` and `audit` through the command, with the manual's example of an own method."""

import json
import re

import yaml
from harness import ALZFLOW, CHECKOUT, call, jobs_run, read_rows


def add_the_manuals_methods(project):
    manual = (CHECKOUT / "docs" / "compare.md").read_text(encoding="utf-8")
    settings, code = re.findall(
        r"```\w+\n(.*?)```", manual.split("## Your own method")[1], re.DOTALL
    )
    (project.study / "my_method.py").write_text(code)
    rows = project.rows
    for number, row in enumerate(rows):
        row |= {f"region{k}": (number * k) % 7 for k in range(1, 8)}
    project.write_sheet(rows)
    blocks = {"csf": ["marker*"], "thickness": ["marker*", "region*"]}
    project.configure(cohort={"blocks": blocks}, **yaml.safe_load(settings))


def test_own_methods_join_the_comparison_and_the_audit(tables):
    add_the_manuals_methods(tables)
    tables.configure(
        compare={"methods": ["xiao2017", "lda", "sparse"]},
        audit={"methods": ["sparse"], "permutations": 2},
    )
    output = tables.run("compare", "audit")
    assert output.index("Expect roughly") < output.index("audit_fit")

    scores = read_rows(tables.results / "compare" / "metrics.tsv")
    aucs = {row["model"]: float(row["value"]) for row in scores if row["metric"] == "auc"}
    assert aucs.keys() == {"xiao2017", "lda", "sparse", "logistic, all blocks"}
    assert min(aucs.values()) > 0.95
    tests = read_rows(tables.results / "audit" / "tests.tsv")
    assert {(row["model"], row["permutations"]) for row in tests} == {("sparse", "2")}
    for name in ("compare", "audit"):
        folder = tables.results / name
        assert read_rows(folder / "metrics.tsv")[0].keys() == scores[0].keys()
        listed = json.loads((folder / "outputs.json").read_bytes())["outputs"]
        assert {output["kind"] for output in listed} == {"table", "figure"}
        assert all(any((folder / f"{o['kind']}s").glob(f"{o['name']}.*")) for o in listed)

    with (tables.study / "my_method.py").open("a") as file:
        file.write("# Another version.\n")
    fits = {job for job in tables.planned("compare") if job.startswith("compare_fit")}
    assert [job.split()[-1] for job in fits] == ["sparse"]


def test_faults_stop_a_study_before_any_fit(tables):
    add_the_manuals_methods(tables)
    (tables.study / "my_method.py").write_text("def build(:\n")
    assert "my_method.py, line 1" in call(ALZFLOW, "check", tables.study, succeeds=False)
    output = tables.run("compare", succeeds=False)
    assert "`methods: sparse` could not be loaded (SyntaxError" in output
    assert jobs_run(output) <= {"index"}
    tables.configure(evaluation={"hold_out_sites": True})
    assert "needs two sites or more" in call(ALZFLOW, "check", tables.study, succeeds=False)
