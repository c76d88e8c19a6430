"""sanchez2021 through the real command, on a small simulated sheet."""

import numpy as np
from harness import Project, read_rows


def test_a_sheet_gives_every_table_and_figure(tmp_path):
    rng, project = np.random.default_rng(0), Project(tmp_path)
    diagnoses = ["AD", "MCI", "CN"] * 12
    project.write_sheet(
        [
            {
                "participant": f"p{number}",
                "diagnosis": diagnosis,
                "age": 45 if number == 1 else 70,
                "MMSE": round(rng.normal(21 if diagnosis == "AD" else 28)),
                "tau $x_{1$ & 50%": rng.normal(4 * (diagnosis == "AD")),
                "rare": rng.normal() if number % 2 else "",
            }
            | {f"lab{k}": rng.normal() for k in range(6)}
            for number, diagnosis in enumerate(diagnoses)
        ]
    )
    blocks = {"cognitive": ["MMSE"], "plasma": ["tau*", "rare", "lab*"]}
    project.configure(
        cohort={"sheet": "../input/people.csv", "blocks": blocks},
        evaluation={"folds": 2},
        sanchez2021={"searches": 4},
    )
    project.run("sanchez2021", "--cores", "1")

    folder = project.results / "sanchez2021"
    tables = {path.stem for path in (folder / "tables").glob("*.tsv")}
    assert tables == {f"table{number}" for number in (4, 5, 6, "S1", "S2", "S3", "S4")}
    figures = {path.stem for path in (folder / "figures").glob("*.png")}
    assert figures == {f"figure{number}" for number in (3, 4, 5, 6)}
    metrics = read_rows(folder / "metrics.tsv")
    assert {row["features"] for row in metrics} == {"D1", "D3"}
    headline = {
        row["protocol"]: (row["task"], row["features"], row["n"], float(row["value"]) > 0.9)
        for row in metrics
        if row["headline"] == "true" and row["metric"] == "auc"
    }
    assert headline == {
        "nested": ("AD vs MCI+CN", "D3", "35", True),
        "published": ("AD vs MCI+CN", "D3", "28", True),
    }
    (young,) = read_rows(folder / "exclusions.tsv")
    assert (young["participant"], young["reason"][:17]) == ("p1", "not aged 53 to 95")
    assert [row["Feature"] for row in read_rows(folder / "tables/tableS3.tsv")] == ["rare"]
