from harness import Project, read_rows
from regional_cohort import PLANTED_REGIONS, simulate

SETTINGS = {"inner_folds": 2, "trees": 3, "published": {"folds": 2}}


def test_a_sheet_with_no_images_gives_every_table_and_figure(tmp_path):
    project = Project(tmp_path)
    sheet, blocks = simulate({"AD": 20, "CN": 20}, effect=2, n_snps=20)
    for block in blocks.values():
        sheet = sheet.merge(block)
    project.write_sheet(sheet.astype(object).fillna("").to_dict("records"))
    columns = {"thickness": ["?h_*"], "volume": ["Left-*", "Right-*"], "snp": ["rs*"]}
    project.configure(
        cohort={"sheet": "../input/people.csv", "blocks": columns},
        tasks=[["AD", "CN"]],
        evaluation={"folds": 2, "repeats": 1},
        sheng2022=SETTINGS,
    )
    project.run("sheng2022")

    folder = project.results / "sheng2022"
    assert {path.stem for path in folder.glob("*/*.tex")} == {
        f"table{number}" for number in (1, 2, 3, 4, 5, "S1", "S2")
    }
    assert {path.stem for path in folder.glob("*/*.png")} == {"figure2", "figure3"}
    (auc,) = (
        row
        for row in read_rows(folder / "metrics.tsv")
        if (row["protocol"], row["metric"], row["headline"]) == ("nested", "auc", "true")
    )
    assert (auc["features"], auc["model"]) == ("snp+thickness+volume", "joint selection")
    assert float(auc["value"]) > 0.9
    (regions,) = read_rows(folder / "tables" / "table4.tsv")
    assert set(regions["Nested"].split(", ")) & set(PLANTED_REGIONS)


def test_scans_alone_give_our_own_desikan_volumes(project):
    project.configure(sheng2022=SETTINGS)
    project.run("sheng2022")
    folder = project.results / "sheng2022"
    assert {row["features"] for row in read_rows(folder / "metrics.tsv")} == {"gm_desikan"}
    assert not (project.results / "features" / "volume.tsv").exists()
    listing = (folder / "outputs.json").read_text()
    assert "82 imaging features" in listing
    assert "not FreeSurfer's measures" in listing
    assert "no Desikan region" not in listing
    assert (folder / "figures" / "figure3.png").exists()
