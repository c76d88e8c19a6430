from pathlib import Path

import pytest
from alzflow.cohort.build import build_index, input_files
from alzflow.errors import InputError

COHORT = {"bids": "bids"}


def write_bids(study, participants, images=(), **sessions):
    """Tables are given with spaces between their cells."""
    files = {"participants.tsv": participants}
    files |= {f"sub-{label}/sub-{label}_sessions.tsv": text for label, text in sessions.items()}
    for name in images:
        folders = [part for part in name.split("_") if part.startswith(("sub-", "ses-"))]
        files["/".join([*folders, "anat", name])] = name
    for name, text in files.items():
        (study / "bids" / name).parent.mkdir(parents=True, exist_ok=True)
        (study / "bids" / name).write_text(text.replace(" ", "\t"))


def months(index):
    return [(visit.participant, visit.month) for visit in index.visits]


def test_a_data_set_without_sessions(tmp_path):
    people = "participant_id group age sex\nsub-007 AD 71 female\nsub-02 CN n/a M\nsub-03 n/a 1 M\n"
    write_bids(tmp_path, people, ["sub-007_T1w.nii.gz", "sub-03_T1w.nii", "sub-04_T1w.nii"])
    index = build_index(COHORT, tmp_path)
    assert [(v.participant, v.diagnosis, v.age, v.sex) for v in index.visits] == [
        ("007", "AD", 71, "F"),
        ("02", "CN", None, "M"),
    ]
    [scan] = index.scans
    assert scan.stem == "sub-007_ses-M000"
    assert scan.candidates == ["bids/sub-007/anat/sub-007_T1w.nii.gz"]
    assert {e.participant: e.cause for e in index.exclusions} == {
        "02": "No T1 listed",
        "03": "No diagnosis",
        "04": "Not in participants.tsv",
    }


def test_candidates_are_ranked_and_other_images_ignored(tmp_path):
    ranked = ["run-10_T1w.nii", "run-2_T1w.nii.gz", "acq-fast_part-mag_T1w.nii", "ce-gad_T1w.nii"]
    others = ["part-phase_T1w.nii", "T2w.nii", "run-2_T1w.json", "T1w.nii.bak"]
    write_bids(
        tmp_path, "participant_id diagnosis\nsub-a AD", [f"sub-a_{n}" for n in ranked + others]
    )
    [scan] = build_index(COHORT, tmp_path).scans
    assert [Path(path).name.removeprefix("sub-a_") for path in scan.candidates] == ranked


def test_months_come_from_a_column_the_label_or_the_date(tmp_path):
    write_bids(
        tmp_path,
        "participant_id diagnosis\nsub-a AD\nsub-b AD\nsub-c AD\nsub-d AD",
        ["sub-b_ses-M000_T1w.nii", "sub-b_ses-M24_T1w.nii", "sub-d_ses-only_T1w.nii"],
        a="session_id month\nses-x 18\nses-y 0",
        c="session_id acq_time\nses-post 2021-01-20T10:00:00\nses-pre 2020-01-15T09:00:00\n"
        "ses-again 2020-01-15T11:00:00",
    )
    index = build_index(COHORT, tmp_path)
    assert months(index) == [
        ("a", 0),
        ("a", 18),
        ("b", 0),
        ("b", 24),
        ("c", 0),
        ("c", 12),
        ("d", 0),
    ]
    assert [scan.session for scan in index.scans] == ["M000", "M024", "M000"]
    [repeat] = [e for e in index.exclusions if e.item == "visit"]
    assert (repeat.participant, repeat.reason.split()[0]) == ("c", "ses-again")


def test_a_sessions_own_values_replace_the_participants(tmp_path):
    sessions = "session_id Diagnosis MMSE\nses-M000 MCI 27\nses-M012 AD 22\nses-M024 n/a 20"
    write_bids(tmp_path, "participant_id diagnosis sex\nsub-a AD F\nsub-b CN M", a=sessions)
    index = build_index(COHORT | {"blocks": {"cognitive": ["mmse"]}}, tmp_path)
    assert [(v.diagnosis, v.sex) for v in index.visits] == [("MCI", "F"), ("AD", "F"), ("CN", "M")]
    assert index.blocks == {"cognitive": {"MMSE": [27, 22, None]}}
    assert [(e.month, e.cause) for e in index.exclusions] == [(24, "No diagnosis")]


def test_age_is_the_sessions_own_or_advances_from_baseline(tmp_path):
    write_bids(
        tmp_path,
        "participant_id diagnosis age\nsub-a AD 70\nsub-b CN 60",
        a="session_id\nses-M000\nses-M018",
        b="session_id age\nses-M012 61.2",
    )
    assert [visit.age for visit in build_index(COHORT, tmp_path).visits] == [70, 71.5, 61.2]


def test_the_filter_takes_either_form_of_an_identifier(tmp_path):
    write_bids(tmp_path, "participant_id diagnosis\nsub-a AD\nsub-b CN\nsub-c CN")
    (tmp_path / "wanted.txt").write_text("sub-a\nc\n")
    index = build_index(COHORT | {"participants": "wanted.txt"}, tmp_path)
    assert months(index) == [("a", 0), ("c", 0)]


def test_problems_are_listed_together(tmp_path):
    people = "participant_id diagnosis\nsub-a AD\nsub-../x CN\nsub-b CN"
    images = ["sub-a_ses-1_T1w.nii", "sub-a_ses-2_T1w.nii"]
    write_bids(tmp_path, people, images, b="session_id month\nses-1 0\nses-1 6")
    with pytest.raises(InputError) as error:
        build_index(COHORT, tmp_path)
    for expected in ["when ses-1, ses-2 were", "line 3: 'sub-../x'", "sub-b_sessions.tsv line 3"]:
        assert expected in str(error.value)


def test_a_folder_that_is_not_bids_is_named(tmp_path):
    with pytest.raises(InputError, match=r"has no participants\.tsv"):
        build_index(COHORT, tmp_path)
    assert input_files(COHORT, tmp_path) == []


def test_the_listing_notices_a_new_run_or_an_unlisted_participant(tmp_path):
    listings = []
    for image in ["sub-a_run-1_T1w.nii", "sub-a_run-2_T1w.nii", "sub-b_T1w.nii"]:
        write_bids(tmp_path, "participant_id diagnosis\nsub-a AD", [image])
        listings.append(set(input_files(COHORT, tmp_path)))
    assert listings[0] < listings[1] < listings[2]


def test_a_pet_is_taken_only_where_its_name_or_a_sidecar_says_fdg(tmp_path):
    people = "participant_id diagnosis\n" + "".join(f"sub-{name} AD\n" for name in "abcde")
    write_bids(tmp_path, people)
    files = {
        "sub-a/pet/sub-a_trc-18FFDG_rec-nacstat_pet.nii": "",
        "sub-a/pet/sub-a_trc-18FFDG_rec-acstat_pet.nii": "",
        "sub-a/pet/sub-a_trc-AV45_pet.nii": "",
        "sub-b/pet/sub-b_pet.nii.gz": "",
        "sub-b/pet/sub-b_pet.json": '{"TracerName": "[18F]Fluorodeoxyglucose"}',
        "sub-c/pet/sub-c_rec-x_pet.nii": "",
        "rec-x_pet.json": '{"TracerName": "FDG"}',
        "sub-d/pet/sub-d_rec-x_pet.nii": "",
        "sub-d/pet/sub-d_rec-x_pet.json": '{"TracerName": "PIB"}',
        "sub-e/pet/sub-e_pet.nii": "",
    }
    for name, text in files.items():
        (tmp_path / "bids" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "bids" / name).write_text(text)
    index = build_index(COHORT, tmp_path)
    assert [Path(scan.candidates[0]).name for scan in index.pet] == [
        "sub-a_trc-18FFDG_rec-acstat_pet.nii",
        "sub-b_pet.nii.gz",
        "sub-c_rec-x_pet.nii",
    ]
    others = {e.participant: e.reason for e in index.exclusions if e.item == "series"}
    assert others.keys() == {"a", "d", "e"}
    assert "its tracer is PIB" in others["d"]
    assert tmp_path / "bids/rec-x_pet.json" in input_files(COHORT, tmp_path)
    assert build_index(COHORT | {"columns": {"pet": None}}, tmp_path).pet == []
