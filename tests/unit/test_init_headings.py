import csv

import pytest
from alzflow.cli.main import main
from alzflow.cohort.build import build_index
from alzflow.settings.load import load_settings
from hypothesis import given, settings
from hypothesis import strategies as st


def cohort_settings(folder, *rows):
    with (folder / "people.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    assert main(["init", str(folder), "--sheet", str(folder / "people.csv")]) == 0
    return load_settings([folder / "config.yaml"])["cohort"]


def test_a_sheet_with_usual_headings_is_read_without_an_edit(tmp_path, capsys):
    headings = ["Subject ID", "Dx", "Age (years)", "Gender", "MMSE"]
    cohort = cohort_settings(tmp_path, ["Clinic, 2020"], headings, ["a", "AD", 71, "Female", 22])
    (visit,) = build_index(cohort, tmp_path).visits
    assert (visit.participant, visit.diagnosis, visit.age, visit.sex) == ("a", "AD", 71, "F")
    assert "'Gender'" in capsys.readouterr().out
    assert '# The other headings are "MMSE"' in (tmp_path / "config.yaml").read_text()


@pytest.mark.parametrize(
    ("headings", "columns"),
    [
        ("Subject,Patient,Dx,Group", {}),
        ("ID,Visit,Age (months),Dx", {"diagnosis": "Dx"}),
        ("Subject,Group,Diagnosis", {"participant": "Subject", "diagnosis": "Diagnosis"}),
    ],
)
def test_a_doubtful_heading_is_left_to_the_user(tmp_path, headings, columns):
    assert cohort_settings(tmp_path, headings.split(","))["columns"] == columns


def test_an_empty_sheet_still_gets_its_settings(tmp_path):
    assert cohort_settings(tmp_path)["sheet"] == "people.csv"


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from([*'\n\r\x85\u2028\x7f"#\\é', "seed: 1", " " * 99]), max_size=9))
def test_no_heading_becomes_a_setting(tmp_path_factory, pieces):
    folder = tmp_path_factory.mktemp("study")
    cohort = cohort_settings(folder, ["Subject", "Dx", f"x{''.join(pieces)}\nseed: 2"])
    assert cohort["columns"] == {"participant": "Subject", "diagnosis": "Dx"}
    assert load_settings([folder / "config.yaml"])["seed"] == 0
