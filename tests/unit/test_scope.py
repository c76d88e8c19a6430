"""PET and follow-up scans: which are wanted, and how each is accounted for."""

from dataclasses import replace

import pytest
from alzflow.cohort.flow import ALL
from alzflow.cohort.index import Exclusion, Index, Scan, Visit
from alzflow.cohort.scope import LONGITUDINAL, PET, T1, scans_in
from alzflow.errors import InputError
from alzflow.files import write_json
from alzflow.imaging.chain_files import chain_files
from alzflow.settings.load import load_settings
from alzflow.steps import accept, accept_further, qc_page, views
from alzflow.tsv import read_tsv
from alzflow.workflow import targets
from alzflow.workflow.plan import Plan
from bs4 import BeautifulSoup
from cohort_samples import status
from hypothesis import given, settings
from hypothesis import strategies as st

FAILED = status("Poor match.")
COURSES = {
    "conv": {0: "MCI", 12: "MCI", 18: "MCI", 24: "AD", 60: "AD"},
    "stable": {0: "MCI", 6: "MCI", 12: "MCI", 36: "MCI"},
    "well": {0: "CN", 12: "CN", 24: "CN"},
    "unscanned": {0: "AD"},
}
VISITS = [Visit(name, month, dx) for name, own in COURSES.items() for month, dx in own.items()]
NO_T1 = {("stable", 6), ("well", 24), ("unscanned", 0)}


def scan(name, month, modality=T1):
    return Scan(name, month, modality, name, [f"{name}{month}{modality}.nii"])


INDEX = Index(
    VISITS,
    [scan(v.participant, v.month) for v in VISITS if (v.participant, v.month) not in NO_T1],
    exclusions=[Exclusion(*key, "files", T1, "none", "No T1 listed", "x") for key in sorted(NO_T1)],
    pet=[scan(*key, PET) for key in [("conv", 0), ("conv", 24), ("stable", 0), ("unscanned", 0)]],
)


def plan_of(index=INDEX, **changes):
    return Plan(load_settings([], changes), index)


def keys(scans):
    return [one.key for one in scans]


def settle(results, plan, qc=None, chains=(T1, PET, LONGITUDINAL), special=None):
    """Runs the gathering steps on made-up statuses. `special` is by chain, name and month."""
    scope = {chain: plan.scope[chain] for chain in chains}
    for chain in scope:
        for one in scans_in(plan.index, scope, chain):
            usual = status(level="averaged") if chain == PET else status()
            found = (special or {}).get((chain, *one.key), usual)
            write_json(chain_files(chain, one, results).status, found)
    folder = results / "cohort"
    plan.index.save(folder / "index.json")
    shared = folder / "index.json", results, qc or {}
    qc_page.run(*shared, scope)
    accept.run(*shared, plan.scope_of(T1))
    for chain in chains[1:]:
        accept_further.run(*shared, plan.scope_of(chain), folder / f"{chain}.tsv")
    views.run(*shared, scope)
    return {path.stem: read_tsv(path) for path in folder.glob("*.tsv")}


def visits_of(table):
    return list(zip(table["participant"], table["month"], strict=True))


def test_only_baselines_take_the_full_chains_unless_asked():
    assert keys(plan_of().scans(T1)) == [("conv", 0), ("stable", 0), ("well", 0)]
    assert keys(plan_of().scans(PET)) == [("conv", 0), ("stable", 0)]
    everywhere = plan_of(longitudinal={"full_chain": True})
    assert everywhere.scans(T1) == INDEX.scans
    assert keys(everywhere.scans(PET)) == [("conv", 0), ("conv", 24), ("stable", 0)]


def test_volumes_are_for_the_people_and_months_that_huang2017_can_use():
    assert plan_of().scope[LONGITUDINAL] == {"conv": [0, 12, 24], "stable": [0, 6, 12, 36]}
    short = plan_of(huang2017={"months": [0, 12]})
    assert short.scope[LONGITUDINAL] == {"conv": [0, 12], "stable": [0, 12]}
    assert short.scope_of("baseline")[LONGITUDINAL] == {"conv": [0], "stable": [0], "well": [0]}


def test_a_target_lists_no_file_of_a_chain_that_it_does_not_use():
    def uses(target):
        files = " ".join(map(str, targets.files(plan_of(), target, [])))
        return "/pet/" in files, "longitudinal_status" in files

    assert uses("cohort") == uses("xiao2017") == (False, False)
    assert uses("features") == uses("gupta2019") == (True, False)
    assert uses("huang2017") == (False, True)


def test_an_atlas_that_cannot_be_had_costs_only_the_paper_that_needs_it():
    plan = replace(plan_of(), unobtainable={"brainnetome": "No network."})
    assert "No network." in plan.unsupported["gupta2019"]
    assert "xiao2017" in plan.papers
    assert not any("brainnetome" in str(file) for file in targets.files(plan, "all", plan.papers))
    with pytest.raises(InputError, match="No network"):
        targets.files(plan, "gupta2019", [])


def test_a_scan_that_is_not_needed_is_no_exclusion(tmp_path):
    tables = settle(tmp_path, plan_of(), chains=[T1])
    assert visits_of(tables["exclusions"]) == [("unscanned", 0)]
    outcomes = tables["scans"]["qc"].value_counts().to_dict()
    assert outcomes == {"Passed": 3, "Not checked": len(INDEX.scans) - 3 + len(INDEX.pet)}


def test_a_pet_without_an_accepted_t1_has_its_reason(tmp_path):
    tables = settle(tmp_path, plan_of(), {"reject": ["stable"]}, [T1, PET])
    lost = tables["exclusions"].query("item == 'pet'").set_index("participant")["cause"]
    assert lost.to_dict() == {
        "stable": "Aligned to a T1 that is not accepted",
        "unscanned": "No T1 to align it to",
        "well": "No PET at the visit",
    }
    assert visits_of(tables["pet"]) == [("conv", 0)]
    assert tables["scans"].query("chain == 'pet'")["level"].item() == "averaged"


@pytest.mark.parametrize(
    ("qc", "status_of_pet", "used"),
    [
        ({"accept": ["conv", "sub-conv_ses-M000"]}, FAILED, False),
        ({"accept": ["sub-conv_ses-M000_pet"]}, FAILED, True),
        ({"reject": ["sub-conv_ses-M000_pet"]}, status(), False),
    ],
)
def test_a_pet_is_overruled_by_its_own_name_alone(tmp_path, qc, status_of_pet, used):
    tables = settle(tmp_path, plan_of(), qc, [T1, PET], {(PET, "conv", 0): status_of_pet})
    assert (("conv", 0) in visits_of(tables["pet"])) == used
    assert ("conv", 0) in visits_of(tables["accepted"])


def test_a_failed_follow_up_costs_that_scan_alone(tmp_path):
    tables = settle(tmp_path, plan_of(), special={(LONGITUDINAL, "conv", 24): FAILED})
    assert visits_of(tables["longitudinal"]) == [
        *[("conv", month) for month in (0, 12)],
        *[("stable", month) for month in (0, 12, 36)],
    ]
    lost = tables["exclusions"].query("item == 'longitudinal'")
    assert visits_of(lost) == [("stable", 6), ("conv", 24)]
    assert len(tables["visits"]) == len(VISITS)
    assert tables["outcomes"].set_index("participant")["dementia_month"]["conv"] == 24
    assert set(tables["flow"].query("step.str.contains('ollow-up')")["diagnosis"]) == {ALL, "MCI"}
    page = BeautifulSoup((tmp_path / "qc/index.html").read_text("utf-8"), "html.parser")
    assert [card["id"] for card in page.select("article.excluded")] == ["sub-conv_ses-M024-aligned"]
    assert len(page.select("article")) == 3 + 2 + 4


def test_too_many_failed_pets_stop_only_what_uses_them(tmp_path):
    names = list("abcdef")
    visits = [Visit(name, 0, "AD") for name in names]
    index = Index(visits, [scan(n, 0) for n in names], pet=[scan(n, 0, PET) for n in names])
    failures = {(PET, name, 0): FAILED for name in names[1:]}
    with pytest.raises(InputError, match=r"(?s)5 of 6 scans failed.*sub-b_ses-M000_pet"):
        settle(tmp_path, plan_of(index), chains=[T1, PET], special=failures)
    assert len(read_tsv(tmp_path / "cohort/accepted.tsv")) == 6


@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    st.sets(st.sampled_from([(c, *s.key) for c in plan_of().scope for s in plan_of().scans(c)])),
    st.booleans(),
)
def test_every_wanted_visit_is_used_or_has_a_reason(tmp_path_factory, failing, full_chain):
    plan = plan_of(longitudinal={"full_chain": full_chain})
    tables = settle(tmp_path_factory.mktemp("r"), plan, special=dict.fromkeys(failing, FAILED))
    for chain, table in {T1: "accepted", PET: PET, LONGITUDINAL: LONGITUDINAL}.items():
        lost = visits_of(tables["exclusions"].query("item == @chain"))
        wanted = [(name, month) for name, own in plan.scope[chain].items() for month in own]
        # A baseline that is lost is recorded once, as a T1.
        first = int(chain == LONGITUDINAL)
        found = [key for key in visits_of(tables[table]) + lost if key[1] >= first]
        assert sorted(found) == [key for key in wanted if key[1] >= first]
