"""What one run from simulated raw scans leaves behind."""

import json

from harness import read_rows, snapshot


def test_scans_reach_tables_figures_and_the_report(finished):
    results = finished.project.results
    metrics = read_rows(results / "xiao2017" / "metrics.tsv")
    assert {row["protocol"] for row in metrics} == {"nested", "published"}
    assert {row["n"] for row in metrics if row["protocol"] == "nested"} == {"6"}
    outputs = json.loads((results / "xiao2017" / "outputs.json").read_bytes())["outputs"]
    assert {output["kind"] for output in outputs} == {"table", "figure"}
    assert "Xiao et al" in (results / "report.html").read_text("utf-8")
    assert str(results / "report.html") in finished.output


def test_a_folders_provenance_lists_the_steps_behind_it_and_no_others(finished):
    def steps(part):
        record = finished.project.results / part / "provenance.json"
        return set(json.loads(record.read_bytes())["software"])

    cohort = {"index", "template", "t1", "qc_page", "accept", "views"}
    shared = cohort | {"atlas", "texture", "scan_block"}
    assert steps("cohort") == cohort
    assert steps("features") == shared | {"regional", "sheet_block"}
    assert steps("xiao2017") == shared | {"vbm", "fit", "summarise", "draw"}


def test_every_block_holds_everybody_who_has_its_data(finished):
    for block, extra in {"texture": [], "gm_neuromorphometrics": [], "csf": ["broken"]}.items():
        rows = read_rows(finished.project.results / "features" / f"{block}.tsv")
        assert sorted(row["participant"] for row in rows) == sorted(finished.names + extra)


def test_an_unreadable_scan_is_excluded_with_its_reason(finished):
    (exclusion,) = read_rows(finished.project.results / "cohort" / "exclusions.tsv")
    assert (exclusion["participant"], exclusion["stage"]) == ("broken", "qc")
    assert "not an image" in exclusion["reason"]


def test_hostile_names_stay_text(finished):
    project = finished.project
    assert not list(project.root.parent.rglob("PWNED"))
    assert {path.name for path in project.root.iterdir()} == {"input", "study"}
    in_study = {path.name for path in project.study.iterdir()}
    assert in_study == {".snakemake", "config.yaml", "logs", "results"}
    assert len(list(project.results.glob("derivatives/sub-*/ses-M000/anat/*_status.json"))) == 7
    predictions = read_rows(project.results / "xiao2017" / "predictions.tsv")
    assert {row["participant"] for row in predictions} == set(finished.names)
    assert {row["truth"] for row in predictions} == {"control", "ill $(touch PWNED)"}


def test_the_input_is_left_as_it_was(finished):
    assert snapshot(finished.project.input) == finished.input_before


def test_no_temporary_file_is_left(finished):
    assert not list(finished.temporary.iterdir())
    assert not list(finished.project.study.rglob(".partial-*"))
