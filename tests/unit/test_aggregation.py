from dataclasses import replace

import pandas as pd
import pytest
from alzflow.cohort.flow import ALL
from alzflow.cohort.index import Index, Visit
from alzflow.cohort.verdicts import check_overrides, judge
from alzflow.cohort.views import write_accepted, write_views
from alzflow.errors import InputError
from alzflow.features.blocks import write_scan_block, write_sheet_block
from alzflow.files import write_json
from alzflow.imaging.outputs import ScanFiles
from alzflow.imaging.pet.outputs import PetFiles
from alzflow.tsv import read_tsv, write_tsv
from cohort_samples import index_with_scans, status, statuses
from hypothesis import given, settings
from hypothesis import strategies as st

FAILED = status("Poor match.")
UNREADABLE = status("Not an image.", processed=False)
INDEX = index_with_scans({"a": "AD", "b": "AD", "c": "CN", "d": "CN", "007": "CN"})


def aggregate(results, index, qc=None, **special):
    verdicts = judge(index, statuses(index, **special), qc or {})
    write_accepted(index, verdicts, results / "cohort")
    write_views(index, verdicts, results / "cohort")
    return {path.stem: read_tsv(path) for path in (results / "cohort").iterdir()}


def test_verdicts_and_overrides_decide_which_scans_are_used(tmp_path):
    qc = {"accept": ["b", "sub-c_ses-M000"], "reject": ["d"]}
    tables = aggregate(tmp_path, INDEX, qc, a=FAILED, b=FAILED, c=UNREADABLE)
    assert list(tables["scans"]["path"]) == ["raw/b.nii", "raw/007.nii"]
    assert list(tables["accepted"]["participant"]) == ["b", "007"]
    reasons = tables["exclusions"].set_index("participant")["reason"]
    assert list(reasons.index) == ["a", "c", "d"]
    assert "Poor match." in reasons["a"]
    assert "`qc.accept` cannot apply" in reasons["c"]
    assert "Rejected in the settings" in reasons["d"]
    assert len(tables["visits"]) == 5
    flow = tables["flow"].set_index(["step", "diagnosis"])["participants"]
    assert flow["Failed quality control"].to_dict() == {ALL: 1, "AD": 1}
    assert flow["With an accepted T1"].to_dict() == {ALL: 2, "AD": 1, "CN": 1}


def test_a_scans_name_overrules_its_participants():
    verdicts = judge(INDEX, statuses(INDEX), {"reject": ["a", "b"], "accept": ["sub-a_ses-M000"]})
    assert [verdict.accepted for verdict in verdicts[:2]] == [True, False]


@pytest.mark.parametrize(
    ("qc", "message"),
    [
        ({"reject": ["07"]}, r"'07' is not in the cohort \(did you mean '007'"),
        ({"accept": ["sub-a_ses-M006"]}, "is not in the cohort"),
        ({"accept": ["a"], "reject": ["a"]}, "both accepted and rejected"),
    ],
)
def test_an_override_that_cannot_be_meant_is_an_error(qc, message):
    with pytest.raises(InputError, match=message):
        check_overrides(INDEX, qc)


def test_candidates_that_were_passed_over_are_recorded(tmp_path):
    index = replace(INDEX, scans=[replace(INDEX.scans[0], candidates=["r3", "r2", "r1"])])
    second = status(candidate=1, passed_over=[{"candidate": 0, "reason": "Blurred."}])
    tables = aggregate(tmp_path, index, a=second)
    assert tables["scans"]["path"].item() == "r2"
    assert list(tables["exclusions"]["reason"].str[:14]) == ["r3: Blurred.", "r1: not needed"]


@pytest.mark.parametrize(("failed", "total"), [(4, 5), (5, 25), (6, 30)])
def test_the_cohort_goes_on_up_to_a_fifth_or_under_five(tmp_path, failed, total):
    index = index_with_scans({f"p{n}": "AD" for n in range(total)})
    tables = aggregate(tmp_path, index, **{f"p{n}": FAILED for n in range(failed)})
    assert len(tables["scans"]) == total - failed


def test_over_a_fifth_failing_stops_until_the_user_has_looked(tmp_path):
    index = index_with_scans({f"p{n}": "AD" if n < 10 else "CN" for n in range(24)})
    failures = {f"p{n}": FAILED for n in range(5)}
    with pytest.raises(InputError, match=r"5 of 24 scans .*AD 5 of 10 \(50.0%\), CN 0 of 14"):
        aggregate(tmp_path, index, **failures)
    assert not (tmp_path / "cohort").exists()
    assert len(aggregate(tmp_path, index, {"reject": list(failures)}, **failures)["scans"]) == 19


def test_icv_is_measured_only_if_the_sheet_has_none(tmp_path):
    special = {"a": status(icv=1400.0), "b": status(icv=None), "c": FAILED}
    measured = aggregate(tmp_path, INDEX, **special)["visits"]
    assert measured["icv"].dropna().to_dict() == {0: 1400, 3: 1500, 4: 1500}
    assert set(measured["icv_source"].dropna()) == {"scan"}
    index = replace(INDEX, visits=[replace(INDEX.visits[0], icv=1.6e6), *INDEX.visits[1:]])
    given_in_sheet = aggregate(tmp_path, index, **special)["visits"]
    assert given_in_sheet["icv"].dropna().to_dict() == {0: 1.6e6}


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([status(), FAILED, UNREADABLE]),
            st.sampled_from(["accept", "reject", None]),
        ),
        min_size=4,
        max_size=4,
    )
)
def test_every_scan_is_either_used_or_excluded(tmp_path_factory, cases):
    case = dict(zip("abcd", cases, strict=True))
    qc = {action: [p for p in case if case[p][1] == action] for action in ("accept", "reject")}
    tables = aggregate(tmp_path_factory.mktemp("r"), INDEX, qc, **{p: case[p][0] for p in case})
    accounted = [*tables["scans"]["participant"], *tables["exclusions"]["participant"]]
    assert sorted(accounted) == ["007", "a", "b", "c", "d"]
    flow = tables["flow"][tables["flow"]["diagnosis"] == ALL]
    assert flow[flow["stage"] == "qc"]["visits"].sum() + flow["visits"].iloc[-1] == 5


def test_a_scan_block_has_the_same_columns_for_everyone(tmp_path):
    aggregate(tmp_path, INDEX, c=FAILED, d=UNREADABLE)
    values = [{"x": 1, "y": 2}, {"y": 4, "x": 3}, {"x": 9, "y": 9}, {}, {"y": 5}]
    for scan, features in zip(INDEX.scans, values, strict=True):
        write_json(ScanFiles(scan.prefix(tmp_path)).block("texture"), features)
    write_scan_block(
        tmp_path, tmp_path / "cohort/accepted.tsv", "texture", tmp_path / "texture.tsv"
    )
    assert (tmp_path / "texture.tsv").read_text().splitlines() == [
        "participant\tmonth\tx\ty",
        "a\t0\t1.0\t2.0",
        "b\t0\t3.0\t4.0",
        "007\t0\tn/a\t5.0",
    ]


def test_a_pet_region_is_missing_if_either_the_pet_or_its_t1_cuts_it_off(tmp_path):
    t1 = INDEX.scans[0]
    pet = replace(t1, modality="pet").prefix(tmp_path)
    write_json(ScanFiles(t1.prefix(tmp_path)).block("gm_aal"), {"x": None, "y": 2, "z": 0})
    write_json(PetFiles(pet).block("pet_aal"), {"x": 1.1, "y": None, "z": 1.3})
    accepted = {"participant": ["a"], "month": 0, "prefix": str(pet.relative_to(tmp_path))}
    write_tsv(pd.DataFrame(accepted), tmp_path / "accepted.tsv")
    write_scan_block(tmp_path, tmp_path / "accepted.tsv", "pet_aal", tmp_path / "pet.tsv")
    assert (tmp_path / "pet.tsv").read_text().splitlines()[1] == "a\t0\tn/a\tn/a\t1.3"


def test_a_cohort_of_tables_alone(tmp_path):
    visits = [Visit("007", 0, "1"), Visit("007", 6, "1")]
    index = Index(visits, [], {"csf": {"tau": [1.5, None]}})
    tables = aggregate(tmp_path, index)
    assert list(tables["visits"]["diagnosis"]) == ["1", "1"]
    assert tables["scans"].empty
    write_sheet_block(index, "csf", tmp_path / "csf.tsv")
    assert (
        tmp_path / "csf.tsv"
    ).read_text() == "participant\tmonth\ttau\n007\t0\t1.5\n007\t6\tn/a\n"
