"""Who has which class in a task."""

import pytest
from alzflow.cohort.index import Visit
from alzflow.errors import InputError
from alzflow.evaluation.tasks import Task, choose_tasks
from alzflow.papers.classes import derived_classes
from alzflow.papers.selection import Admission, select
from hypothesis import given, settings
from hypothesis import strategies as st


def history(name, course, **fields):
    return [Visit(name, month, diagnosis, **fields) for month, diagnosis in course.items()]


VISITS = [
    *history("early", {0: "MCI", 12: "AD"}, group="EMCI"),
    *history("late", {0: "MCI", 24: "MCI", 36: "AD"}, group="LMCI"),
    *history("brief", {0: "MCI", 12: "MCI"}, group="LMCI"),
    *history("gap", {0: "MCI", 12: "MCI", 36: "AD"}),
    *history("well", {0: "CN", 24: "AD"}, group="CN"),
    *history("ill", {0: "AD"}, group="LMCI"),
    *history("joined", {6: "AD"}),
]


def chosen(*classes, measured=None, **rules):
    return select(Task(classes), VISITS, measured or {}, (), Admission(**rules))


def test_short_follow_up_is_not_stability():
    found = chosen("MCIc", "MCIs")
    assert found.labels == {"early": "MCIc", "late": "MCIs"}
    assert found.left_out.keys() == {"brief", "gap"}


def test_the_horizon_is_a_setting():
    labels = chosen("MCIc", "MCIs", settings={"conversion_months": 36}).labels
    assert labels == dict.fromkeys(["early", "gap", "late"], "MCIc")


def test_an_enrolment_group_counts_only_with_mci_at_baseline():
    found = chosen("AD", "LMCI")
    assert found.labels == {"brief": "LMCI", "ill": "AD", "late": "LMCI"}
    assert found.left_out.keys() == {"gap", "joined"}


def test_a_union_takes_either_diagnosis():
    labels = chosen("AD", "MCI+CN").labels
    assert [name for name, label in labels.items() if label == "AD"] == ["ill"]
    assert len(labels) == 6


def test_overlapping_classes_are_refused():
    with pytest.raises(InputError, match="both MCIc and MCI"):
        chosen("MCIc", "MCI")


@pytest.mark.parametrize(("complete", "kept"), [(True, {"ill"}), (False, {"ill", "well"})])
def test_a_missing_block_loses_only_complete_cases(complete, kept):
    measured = {"csf": {"ill"}, "apoe": {"ill", "well"}}
    assert chosen("AD", "CN", measured=measured, complete_cases=complete).labels.keys() == kept


@pytest.mark.parametrize(
    ("diagnoses", "derived", "expected"),
    [
        (["AD", "MCI", "CN"], derived_classes(VISITS), ["AD vs CN", "MCIc vs MCIs"]),
        (["AD", "CN"], [], ["AD vs CN", "MCIc vs MCIs"]),
        (["AD", "MCI", "CN"], [], ["AD vs MCI", "AD vs CN", "MCI vs CN"]),
    ],
)
def test_mci_that_a_papers_own_tasks_cannot_place_is_still_used(diagnoses, derived, expected):
    own = [Task(("AD", "CN")), Task(("MCIc", "MCIs"))]
    assert [task.name for task in choose_tasks(None, own, diagnoses, derived)] == expected


courses = st.dictionaries(st.sampled_from([0, 12, 24, 36]), st.sampled_from(["CN", "MCI", "AD"]))


@settings(derandomize=True, deadline=None)
@given(st.lists(courses, max_size=8), st.randoms())
def test_everyone_with_mci_has_a_class_or_a_reason_in_any_order(people, random):
    visits = [visit for at, course in enumerate(people) for visit in history(f"p{at}", course)]
    random.shuffle(visits)
    found = select(Task(("MCIc", "MCIs")), visits, {}, (), Admission())
    impaired = [f"p{at}" for at, course in enumerate(people) if course.get(0) == "MCI"]
    late = [f"p{at}" for at, own in enumerate(people) if 0 not in own and "MCI" in own.values()]
    assert sorted([*found.labels, *found.left_out]) == sorted(impaired + late)
    for name, label in found.labels.items():
        course = people[int(name[1:])]
        assert (label == "MCIc") == ("AD" in (course.get(12), course.get(24)))


@pytest.mark.parametrize("other", ["AD", "CN"])
def test_a_diagnosis_with_a_plus_in_its_name_is_no_union(other):
    visits = [Visit(name, 0, name) for name in ("AD+LBD", "AD", "LBD", "CN")]
    found = select(Task(("AD+LBD", other)), visits, {}, (), Admission())
    assert found.labels == {"AD+LBD": "AD+LBD", other: other}


@pytest.mark.parametrize(
    ("diagnoses", "expected"),
    [
        (["AD", "MCI", "CN", "SMC"], "AD vs MCI+CN"),
        (["AD", "LMCI", "EMCI", "CN"], "AD vs EMCI+LMCI+CN"),
        (["AD", "MCI", "control"], "AD vs MCI+control"),
        (["AD", "CN", "FTD"], "AD vs CN"),
    ],
)
def test_a_papers_union_is_named_by_what_it_holds(diagnoses, expected):
    (task,) = choose_tasks(None, [Task(("AD", "MCI+CN"))], diagnoses)
    assert task.name == expected


@pytest.mark.parametrize("classes", [("AD", "MCI+CN"), ("MCIc", "MCIs"), ("LMCI", "EMCI")])
def test_mci_without_a_baseline_has_a_reason(classes):
    found = select(Task(classes), history("late", {6: "MCI"}), {}, (), Admission())
    assert found.left_out == {"late": "no diagnosis at baseline"}
