import pytest
from alzflow.cohort.index import Index, Visit
from alzflow.cohort.outcomes import outcomes
from alzflow.cohort.views import write_accepted
from alzflow.evaluation.confounds import confounded
from hypothesis import given, settings
from hypothesis import strategies as st


def course(text):
    steps = (step.split(":") for step in text.split())
    return [Visit("p", int(month), diagnosis) for month, diagnosis in steps]


@pytest.mark.parametrize(
    ("visits", "conversion", "reversion", "dementia", "within_two_years"),
    [
        ("0:MCI 12:MCI 24:AD", 24, None, 24, True),
        ("0:MCI 24:MCI 36:AD", 36, None, 36, False),
        ("0:MCI 12:MCI 36:AD", 36, None, 36, None),
        ("0:MCI 18:MCI", None, None, None, None),
        ("0:MCI 12:CN 24:MCI", None, 12, None, False),
        ("24:MCI 0:MCI 6:AD", 6, 24, 6, True),
        ("0:control 12:lmci 48:Dementia", 12, None, 48, None),
        ("0:AD 24:AD", None, None, 0, True),
        ("0:MCI 24:non-AD", None, None, None, None),
        ("0:a 24:b", None, None, None, None),
    ],
)
def test_courses(visits, conversion, reversion, dementia, within_two_years):
    (found,) = outcomes(course(visits))
    assert (found.conversion_month, found.reversion_month) == (conversion, reversion)
    assert (found.dementia_month, found.dementia_within(24)) == (dementia, within_two_years)


def test_the_table_has_a_row_for_each_baseline(tmp_path):
    write_accepted(Index([*course("0:MCI 6:MCI 12:AD"), Visit("q", 6, "CN")], []), [], tmp_path)
    assert [line.split("\t") for line in (tmp_path / "outcomes.tsv").read_text().splitlines()] == [
        [
            *("participant", "baseline_diagnosis", "last_diagnosis", "follow_up_months"),
            *("conversion_month", "reversion_month", "dementia_month", "dementia_free_month"),
        ],
        ["p", "MCI", "AD", "12", "12", "n/a", "12", "6"],
    ]


PEOPLE = st.lists(
    st.fixed_dictionaries(
        {
            "diagnosis": st.sampled_from("AB"),
            "phase": st.sampled_from(["1", "2", "3", None]),
            "field_strength": st.sampled_from([1.5, 3.0, None]),
        }
    ),
    max_size=7,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(PEOPLE)
def test_a_task_keeps_the_largest_sample_whose_levels_all_hold_every_class(visits):
    people = {str(number): visit for number, visit in enumerate(visits)}
    present = {visit["diagnosis"] for visit in visits}

    def balanced(names):
        return all(
            {people[other]["diagnosis"] for other in names if people[other][factor] == level}
            == present
            for factor in ("phase", "field_strength")
            for level in {people[name][factor] for name in names} - {None}
        )

    subsets = ({n for n in people if mask >> int(n) & 1} for mask in range(2 ** len(people)))
    largest = max(filter(balanced, subsets), key=len)
    assert set(people) - set(confounded(people, "AB", ["phase", "field_strength"])) == largest
