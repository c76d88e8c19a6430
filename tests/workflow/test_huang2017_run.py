"""huang2017 from a sheet of simulated visits to its tables and figures."""

import json

from harness import read_rows
from phantoms import write_head


def test_a_sheet_of_visits_reaches_both_protocols(project):
    rows = []
    for number, row in enumerate(project.rows[:6]):
        ill, later = number % 2 == 1, f"later {number}.nii.gz"
        write_head(project.input / later, seed=number, atrophy=0.7 if ill else 0.05)
        # The last person has dementia by the landmark, and nobody is scanned after it.
        rows += [
            row | {"month": 0, "diagnosis": "MCI"},
            row | {"month": 11, "diagnosis": "AD" if number == 5 else "MCI", "t1": later},
            row | {"month": 36, "diagnosis": "AD" if ill else "MCI", "t1": ""},
        ]
    project.write_sheet(rows)
    sweeps = {"t_s": [0.65], "t_h": [0.5], "w": [3, 5]}
    project.configure(longitudinal={"voxel_mm": 6}, huang2017={"sweeps": sweeps})
    project.run("huang2017")

    folder = project.results / "huang2017"
    sizes = {(row["protocol"], row["task"], row["n"]) for row in read_rows(folder / "metrics.tsv")}
    assert sizes == {("nested", "MCIc vs MCIs", "5"), ("published", "MCIc vs MCIs", "6")}
    (left_out,) = read_rows(folder / "exclusions.tsv")
    assert "dementia by the landmark" in left_out["reason"]
    visits = read_rows(folder / "tables" / "table3.tsv")
    read = {(row["Class"], row["Source"]): (row["Baseline"], row["12 m"]) for row in visits}
    assert read["MCIc", "Published protocol: scans read"] == ("3", "2")
    assert read["MCIs", "Nested: scans read"] == ("3", "3")
    outputs = json.loads((folder / "outputs.json").read_bytes())["outputs"]
    assert len(outputs) == 12
    for output in outputs:
        suffix = {"table": "tex", "figure": "png"}[output["kind"]]
        assert (folder / f"{output['kind']}s" / f"{output['name']}.{suffix}").stat().st_size
