import numpy as np
from harness import QUICK, USUAL, Project, read_rows


def test_tables_alone_make_a_study(tmp_path):
    project = Project(tmp_path / "a [b] c")
    project.input.mkdir(parents=True)
    # The last person is the only one of ADNI GO.
    people = {rid: 3 if rid % 2 else 1 for rid in [*range(1, 25), 2001]}
    noise = np.random.default_rng(0)
    tables = {
        "DXSUM_02Jan2026": ["PTID,VISCODE,DIAGNOSIS", "001_S_0002,m12,2"]
        + [f"001_S_{rid:04d},bl,{code}" for rid, code in people.items()],
        "UPENNBIOMK9": ["RID,VISCODE,ABETA,TAU,PTAU"]
        + [
            f"{rid},bl,{noise.normal(1700 - 400 * code, 50)},{noise.normal(150 * code, 20)},20"
            for rid, code in people.items()
        ],
    }
    for name, lines in tables.items():
        (project.input / f"{name}.csv").write_text("\n".join(lines) + "\n")
    project.configure(cohort={"adni": "../input"}, **QUICK)
    assert "download T1 images" in project.run("xiao2017", succeeds=False)

    project.configure(xiao2017={"blocks": ["csf"]})
    project.run(*USUAL)
    assert read_rows(project.results / "xiao2017" / "exclusions.tsv")[0] == {
        "task": "AD vs CN",
        "participant": "001_S_2001",
        "reason": "phase ADNIGO has no CN",
        "protocol": "both",
    }
    metrics = read_rows(project.results / "xiao2017" / "metrics.tsv")
    assert {row["n"] for row in metrics if row["protocol"] == "nested"} == {"24"}
    assert read_rows(project.results / "cohort" / "outcomes.tsv")[1]["conversion_month"] == "12"
    assert "UPENNBIOMK9.csv" in (project.study / "logs" / "index.log").read_text()
    assert "001_S_" not in (project.results / "report.html").read_text()
