"""The manual's steps for adding a paper, followed in a copy of the workflow."""

import re

from harness import CHECKOUT, copy_workflow, read_rows


def test_a_sixth_paper_joins_the_comparison_and_the_report(tables, tmp_path):
    workflow = copy_workflow(tmp_path / "workflow")
    steps = (CHECKOUT / "docs" / "architecture.md").read_text().split("## Adding a paper")[1]
    files = re.findall(r"\n\n`([\w./]+)`[^\n]*(?:\n[^\n]+)?\n\n```\w+\n(.*?)```", steps, re.DOTALL)
    assert len(files) == 8
    for name, content in files:
        (workflow / name).parent.mkdir(exist_ok=True)
        with (workflow / name).open("a") as file:
            file.write(f"\n{content}")
    tables.configure(compare={"methods": ["example2030"]})
    tables.snakemake("example2030", "compare", "report", workflow=workflow)

    (row,) = read_rows(tables.results / "example2030" / "tables" / "table1.tsv")
    assert float(row["Nested"].split()[0]) > 95
    compared = read_rows(tables.results / "compare" / "metrics.tsv")
    assert "example2030" in {row["model"] for row in compared}
    assert "example2030: LDA of CSF" in (tables.results / "report.html").read_text()
