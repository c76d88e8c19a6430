import os
import re
import shutil

import pandas as pd
import pytest
from alzflow.cohort.build import build_index, input_files
from alzflow.cohort.index import Index, Visit
from alzflow.cohort.labels import bids_label
from alzflow.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st


def index_of(study, text, **cohort):
    (study / "people.csv").write_text(text, encoding="utf-8")
    return build_index({"sheet": "people.csv", **cohort}, study)


def error_of(study, text, **cohort):
    with pytest.raises(InputError) as error:
        index_of(study, text, **cohort)
    return str(error.value)


def write_scans(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).write_bytes(name.encode().ljust(20_000))


def test_standard_columns_are_mapped_and_normalised(tmp_path):
    text = """Subject,Group,Month,Age,Gender,Hand,site
007,AD,m06,71.5,female,Right,01
007,AD,bl,71,f,R,01
NA,ad.,0,89+,Male,left,
1e5,CN,0.0,,other,n/a,02
"""
    columns = {"participant": "subject", "diagnosis": "Group", "sex": "Gender"}
    index = index_of(tmp_path, text, columns=columns | {"handedness": "Hand"})
    assert index.visits == [
        Visit("007", 0, "AD", age=71, sex="F", handedness="R", site="01"),
        Visit("007", 6, "AD", age=71.5, sex="F", handedness="R", site="01"),
        Visit("1e5", 0, "CN", site="02"),
        Visit("NA", 0, "AD", age=89, sex="M", handedness="L"),
    ]
    assert (index.scans, index.blocks, index.exclusions) == ([], {}, [])


def test_all_problems_are_listed_at_once_with_their_lines(tmp_path):
    text = """participant,diagnosis,month,age,sex,icv,tau
a,AD,0,999,F,1500,1
a,AD,0,70,F,1500000,2

,CN,0,70,F,,3
b,CN,1.5,70,F,,4
c,CN,0,70,2,,high
C,CN,0,70,M,,5
"""
    message = error_of(tmp_path, text, blocks={"csf": ["tau", "ptau"]})
    for expected in [
        "9 problems",
        "line 2: age is 999",
        "line 3: 'a' at month 0 is also at people.csv line 2",
        "line 5: the participant is ''",
        "line 6: month is '1.5'",
        "line 7: sex is '2'",
        "line 7: tau is 'high'",
        "line 8: 'C' is too like 'c'",
        "same unit",
        "'ptau' (did you mean 'tau'?)",
    ]:
        assert expected in message


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("participant,diagnoses\na,AD\n", {}, "'diagnosis' (did you mean 'diagnoses'?)"),
        ("participant,diagnosis\na,AD\n", {"age": "Years"}, "no column is named 'Years'"),
        ("participant,x\na,AD\n", {"diagnosis": "participant"}, "no column is named 'partic"),
        ("id,x\na,AD\n", {"participant": "id", "diagnosis": "id"}, "is both the participant and"),
        ("participant,diagnosis\n", {}, "no rows under the header"),
        ("participant,diagnosis\na,\n", {}, "No diagnosis: 1"),
        ("participant,diagnosis\n" + "".join(f"{n},d{n}\n" for n in range(40)), {}, "40 different"),
    ],
)
def test_a_sheet_that_makes_no_cohort_is_refused(tmp_path, text, columns, expected):
    assert expected in error_of(tmp_path, text, columns=columns)


def test_a_standard_column_can_be_ignored(tmp_path):
    index = index_of(tmp_path, "participant,diagnosis,sex\na,AD,1\n", columns={"sex": None})
    assert index.visits == [Visit("a", 0, "AD")]


@pytest.mark.parametrize("wanted", ["007\nb\nghost\n", "note,Participant\nx,007\ny,b\nz,ghost\n"])
def test_whoever_is_left_out_has_a_reason(tmp_path, wanted):
    (tmp_path / "wanted.txt").write_text(wanted)
    text = "participant,diagnosis,age\n007,AD,70\n7,CN,not read\nb,,70\n"
    index = index_of(tmp_path, text, participants="wanted.txt")
    assert [visit.participant for visit in index.visits] == ["007"]
    assert {e.participant: (e.stage, e.cause, e.diagnosis) for e in index.exclusions} == {
        "7": ("filter", "Not in the participants file", "CN"),
        "b": ("source", "No diagnosis", None),
        "ghost": ("filter", "Only in the participants file", None),
    }


def test_scans_are_found_from_the_sheet_and_survive_a_move(tmp_path):
    study = tmp_path / "study [1]"
    study.mkdir()
    write_scans(study / "data", "a.nii", "b b.nii")
    rows = "a,AD,a.nii\n../b $(x),CN,.\\b b.nii\nc,CN,gone.nii\nd,AD,\n"
    (study / "data" / "people.csv").write_text("participant,diagnosis,t1\n" + rows)
    cohort = {"sheet": "data/people.csv"}
    index = build_index(cohort, study)
    assert [scan.candidates for scan in index.scans] == [["data/b b.nii"], ["data/a.nii"]]
    assert [(e.participant, e.cause) for e in index.exclusions] == [
        ("c", "T1 not found"),
        ("d", "No T1 listed"),
    ]
    assert len(index.visits) == 4
    assert [path.name for path in input_files(cohort, study)] == ["people.csv", "b b.nii", "a.nii"]
    index.save(tmp_path / "index.json")
    assert build_index(cohort, study.rename(tmp_path / "new")) == Index.load(
        tmp_path / "index.json"
    )


def test_a_cohort_whose_scans_are_largely_missing_stops(tmp_path):
    write_scans(tmp_path, "0.nii")
    text = "participant,diagnosis,t1\n" + "".join(f"p{n},AD,{n}.nii\n" for n in range(6))
    assert "line 7: 5.nii does not exist" in error_of(tmp_path, text)


@pytest.mark.parametrize("duplicate", [os.symlink, os.link, shutil.copy])
def test_one_scan_under_two_participants_is_refused(tmp_path, duplicate):
    write_scans(tmp_path, "a.nii", "c.nii")
    duplicate(tmp_path / "a.nii", tmp_path / "b.nii")
    message = error_of(tmp_path, "participant,diagnosis,t1\na,AD,a.nii\nb,CN,b.nii\nc,CN,c.nii\n")
    assert "1 problem:" in message
    assert "b.nii of 'b' is the same scan as a.nii of 'a'" in message


def test_one_dicom_folder_under_two_participants_is_refused(tmp_path):
    (tmp_path / "dicom").mkdir()
    assert "same scan" in error_of(
        tmp_path, "participant,diagnosis,t1\na,AD,dicom\nb,CN,./dicom/\n"
    )


names = st.text("aA1x-_ ./é'", min_size=1, max_size=4) | st.text(min_size=1, max_size=100)


@settings(derandomize=True, deadline=None)
@given(st.sets(names, max_size=30))
def test_labels_are_safe_and_distinct(identifiers):
    labels = {identifier: bids_label(identifier) for identifier in identifiers}
    assert all(re.fullmatch("[0-9A-Za-z]{1,100}", label) for label in labels.values())
    assert all(labels[name] == name for name in identifiers if name.isascii() and name.isalnum())
    made_up = [label.lower() for name, label in labels.items() if label != name]
    assert len(set(made_up)) == len(made_up)


def test_labels_never_change_and_an_identifier_cannot_take_anothers(tmp_path):
    assert bids_label("002_S_0295") == "002S0295xdc27c8b1b7"
    text = f"participant,diagnosis\na-b,AD\n{bids_label('a-b').upper()},CN\n"
    assert "is too like 'a-b'" in error_of(tmp_path, text)


def test_text_features_become_numbers(tmp_path):
    text = """participant,diagnosis,gene,APOE,smoker,scanner
a,AD,E4E3,43,Yes,GE
b,AD,ε2/ε3,23,yes,Philips
c,CN,,33,no,
d,CN,4/4,44,Yes,Siemens
"""
    blocks = index_of(tmp_path, text, blocks={"genes": ["gene", "APOE"], "other": ["s*"]}).blocks
    assert blocks["genes"] == {
        "gene_allele1": [3, 2, None, 4],
        "gene_allele2": [4, 3, None, 4],
        "APOE_allele1": [3, 2, 3, 4],
        "APOE_allele2": [4, 3, 3, 4],
    }
    assert blocks["other"] == {
        "smoker=Yes": [1, 1, 0, 1],
        "scanner=GE": [1, 0, None, 0],
        "scanner=Philips": [0, 1, None, 0],
        "scanner=Siemens": [0, 0, None, 1],
    }


LEAKY = ",participant,diagnosis,month,site,RID,order,CDR,age,tau,name\n" + "".join(
    f"{n},{100 + n},{n // 10},0,{n % 3},{7 * n},{n + 1},{n // 10 / 2},{60 + n % 7},{n * 1.5},p{n}\n"
    for n in range(20)
)


def test_a_glob_takes_no_label_or_identifier(tmp_path):
    index = index_of(tmp_path, LEAKY, blocks={"all": ["[!n]*"], "named": ["CDR"]})
    assert list(index.blocks["all"]) == ["age", "tau"]
    assert "CDR (gives the diagnosis away)" in index.notes[0]
    assert list(index.blocks["named"]) == ["CDR"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("Diagnosis", "which is the diagnosis column"),
        ("participant", "which is the participant column"),
        ("diag*", "only diagnosis (the diagnosis)"),
        ("*", "'name' holds 20 different texts"),
    ],
)
def test_labels_and_identifiers_are_refused_as_features(tmp_path, pattern, expected):
    assert expected in error_of(tmp_path, LEAKY, blocks={"block": [pattern]})


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.permutations(LEAKY.splitlines()[1:]))
def test_the_order_of_rows_does_not_matter(tmp_path_factory, rows):
    study, blocks = tmp_path_factory.getbasetemp(), {"all": ["[!n]*"]}
    shuffled = "\n".join([LEAKY.splitlines()[0], *rows])
    assert index_of(study, shuffled, blocks=blocks) == index_of(study, LEAKY, blocks=blocks)


@pytest.mark.parametrize(
    ("sheet", "participant", "diagnosis", "patterns", "width"),
    [
        ("craig-schapiro.csv", "rownames", "Class", ["tau", "p_tau", "Ab_42"], 3),
        ("oasis1-thickness.csv", "Subject", "Group", ["left.*", "right.*"], 62),
    ],
)
def test_real_tables_equal_pandas(shared_data, sheet, participant, diagnosis, patterns, width):
    columns = {"participant": participant, "diagnosis": diagnosis}
    cohort = {"sheet": sheet, "columns": columns, "blocks": {"block": patterns}}
    index = build_index(cohort, shared_data / "tables")
    ours = pd.DataFrame(index.blocks["block"], [visit.participant for visit in index.visits])
    theirs = pd.read_csv(shared_data / "tables" / sheet, dtype={participant: str})
    theirs = theirs.set_index(participant).sort_index()
    assert ours.shape == (len(theirs), width)
    pd.testing.assert_frame_equal(ours, theirs[ours.columns], check_names=False)
    assert [visit.diagnosis for visit in index.visits] == list(theirs[diagnosis])


def test_the_ixi_sheet_gives_eighty_scans(shared_data):
    index = build_index({"sheet": "ixi/cohort.csv"}, shared_data)
    assert (len(index.scans), index.exclusions) == (80, [])


def test_the_pet_column_is_read_and_checked_as_the_t1_column_is(tmp_path):
    write_scans(tmp_path, "a.nii", "b.nii", "a_fdg.nii")
    text = "participant,diagnosis,t1,FDG\na,AD,a.nii,a_fdg.nii\nb,CN,b.nii,{}\n"
    named = {"columns": {"pet": "FDG"}}
    index = index_of(tmp_path, text.format("gone.nii"), **named)
    assert [(scan.modality, scan.candidates) for scan in index.pet] == [("pet", ["a_fdg.nii"])]
    assert [(e.participant, e.item, e.cause) for e in index.exclusions] == [
        ("b", "pet", "PET not found")
    ]
    for twice in ("a_fdg.nii", "b.nii"):
        assert "is the same scan" in error_of(tmp_path, text.format(twice), **named)
    assert "{pet: null}" in error_of(tmp_path, "participant,diagnosis,pet\na,AD,yes\n")


def test_freesurfer_is_run_only_on_scans_and_never_beside_other_measures(tmp_path):
    (tmp_path / "people.csv").write_text("participant,diagnosis,x\na,AD,1\n")
    with pytest.raises(InputError, match=r"(?s)no baseline T1.*has the block volume"):
        build_index({"sheet": "people.csv", "blocks": {"volume": ["x"]}}, tmp_path, True)
