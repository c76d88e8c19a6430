import numpy as np
from harness import Project, read_rows

FOLLOW_UPS = {
    "ad": ("AD", 24, "AD"),
    "cn": ("CN", 24, "CN"),
    "converter": ("MCI", 18, "AD"),
    "lost": ("MCI", 12, "MCI"),
}


def test_a_sheet_of_csf_and_apoe_gives_every_table_and_figure(tmp_path):
    project, rng, rows = Project(tmp_path), np.random.default_rng(0), []
    for kind, (first, month, last) in FOLLOW_UPS.items():
        for number in range(8):
            person = {
                "participant": f"{kind}{number}",
                "tau": rng.normal(300 if kind == "cn" else 600, 40),
                "Genotype": rng.choice(["E3/E3", "E3/E4"]),
            }
            rows += [
                person | {"month": 0, "diagnosis": first},
                person | {"month": month, "diagnosis": last},
            ]
    project.write_sheet(rows)
    project.configure(
        cohort={"sheet": "../input/people.csv", "blocks": {"csf": ["tau"], "apoe": ["Genotype"]}},
        tasks=[["MCIc", "CN"]],
        evaluation={"folds": 2, "repeats": 1},
        gupta2019={"published": {"repeats": 2}},
    )
    project.run("gupta2019")

    folder = project.results / "gupta2019"
    assert {path.stem for path in folder.glob("*/*.tex")} == {
        f"table{number}" for number in ("2", "3", "4", "S1")
    }
    assert {path.stem for path in folder.glob("*/*.png")} == {
        f"figure{number}" for number in ("4", "5", "6", "6_2", "7")
    }
    left_out = {row["participant"] for row in read_rows(folder / "exclusions.tsv")}
    assert left_out == {f"lost{number}" for number in range(8)}
    scores = {
        row["features"]: row
        for row in read_rows(folder / "metrics.tsv")
        if (row["protocol"], row["metric"]) == ("nested", "auc")
    }
    assert list(scores) == ["apoe", "csf", "apoe+csf"]
    assert (scores["apoe+csf"]["headline"], scores["apoe+csf"]["n"]) == ("true", "16")
    assert float(scores["csf"]["value"]) > 0.9
