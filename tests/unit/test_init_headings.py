import csv
import re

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
        ("Subject,Group,DX_bl", {"participant": "Subject"}),
        ("Subject,Group,Clinical diagnosis", {"participant": "Subject"}),
        ("PTID,DX,DX_bl", {"participant": "PTID", "diagnosis": "DX"}),
        ("ID,Visit,Age (months),Dx", {"diagnosis": "Dx"}),
        ("Subject,Group,Diagnosis", {"participant": "Subject", "diagnosis": "Diagnosis"}),
    ],
)
def test_a_doubtful_heading_is_left_to_the_user(tmp_path, headings, columns):
    assert cohort_settings(tmp_path, headings.split(","))["columns"] == columns


@pytest.mark.parametrize("sex", ["F.", "female.", "\uff26"])
def test_a_sex_is_spelt_as_freely_as_a_diagnosis(tmp_path, sex):
    cohort = cohort_settings(tmp_path, ["Subject", "Dx", "Gender"], ["a", "AD", sex])
    assert build_index(cohort, tmp_path).visits[0].sex == "F"


def test_rival_headings_are_named(tmp_path, capsys):
    cohort_settings(tmp_path, ["Subject", "Dx", "Group", "T1w", "T1 path"])
    output = capsys.readouterr().out
    assert "`diagnosis` could be 'Dx' or 'Group'" in output
    assert "`t1` could be 'T1w' or 'T1 path'" in output


@pytest.mark.parametrize(
    "headings",
    [
        "Subject.ID,Research.Group,Age..years.",
        "SubjectID,ResearchGroup,AgeYears",
        "# Subject,Dx:,Age \uff08years\uff09",
    ],
)
def test_punctuation_in_a_heading_does_not_matter(tmp_path, headings):
    cohort = cohort_settings(tmp_path, headings.split(","), ["a", "AD", 71])
    (visit,) = build_index(cohort, tmp_path).visits
    assert (visit.participant, visit.diagnosis, visit.age) == ("a", "AD", 71)


def test_the_listed_headings_can_be_pasted_into_a_block(tmp_path):
    others = ["yes", "no", "null", "1", "a: b", "# n", 'say "x"', "it's", "年龄"]
    cohort_settings(tmp_path, ["Subject", "Dx", *others, ""], ["a", "AD", *range(9), ""])
    config = tmp_path / "config.yaml"
    config.write_text(
        re.sub(r"# The other headings are (.*)", r"blocks: {x: [\1]}", config.read_text())
    )
    index = build_index(load_settings([config])["cohort"], tmp_path)
    assert index.blocks["x"] == {name: [value] for value, name in enumerate(others)}


def test_an_unreadable_sheet_gets_its_settings_and_the_cause(tmp_path, capsys):
    assert cohort_settings(tmp_path)["sheet"] == "people.csv"
    assert "people.csv is empty" in capsys.readouterr().out


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from([*'\n\r\x85\u2028\x7f"#\\é', "seed: 1", " " * 99]), max_size=9))
def test_no_heading_becomes_a_setting(tmp_path_factory, pieces):
    folder = tmp_path_factory.mktemp("study")
    cohort = cohort_settings(folder, ["Subject", "Dx", f"x{''.join(pieces)}\nseed: 2"])
    assert cohort["columns"] == {"participant": "Subject", "diagnosis": "Dx"}
    assert load_settings([folder / "config.yaml"])["seed"] == 0
