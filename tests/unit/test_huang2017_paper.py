"""The paper's people, inputs, plan and outputs, on a small simulated cohort."""

import json
from dataclasses import replace

import jsonschema
import nibabel as nib
import numpy as np
import pytest
from alzflow.cohort.index import Visit
from alzflow.errors import InputError
from alzflow.evaluation.tasks import PROTOCOLS, Task
from alzflow.features.intensity import read_intensity
from alzflow.papers import classes
from alzflow.papers.baseline import read_baseline
from alzflow.papers.classes import LeftOut, Person
from alzflow.papers.comparison import compare_sources
from alzflow.papers.exhibits import Chart, Results, Table
from alzflow.papers.fitting import fit, score_headline
from alzflow.papers.huang2017.count_tables import conversion_table
from alzflow.papers.huang2017.entry import PAPER
from alzflow.papers.huang2017.outputs import describe
from alzflow.papers.huang2017.people import place, scan_months
from alzflow.papers.stored import Fit
from alzflow.papers.summary import summarise
from alzflow.tsv import read_tsv
from hypothesis import given, settings
from hypothesis import strategies as st
from intensity_cohort import (
    ATROPHY,
    BRAIN,
    CONVERSION,
    brains,
    courses,
    few_settings,
    paper_file,
    sample_of,
    write_cohort,
)

DEFAULTS = paper_file()
CONVERSIONS = [6, 12, 12, 48, *[24, 24, 36] * 4, *[None] * 16]


def person(course):
    """From text such as `0:MCI 12:AD@3`, with the field strength after the @."""
    visits = []
    for entry in course.split():
        month, diagnosis, strength = [*entry.replace("@", ":").split(":"), None][:3]
        visits.append(
            Visit("p", int(month), diagnosis, field_strength=strength and float(strength))
        )
    return Person(visits, frozenset({"intensity"}))


@pytest.mark.parametrize(
    ("course", "nested", "published"),
    [
        ("0:MCI 12:MCI 36:MCI", "MCIs", "MCIs"),
        ("0:MCI 12:MCI 36:AD", "MCIc", "MCIc"),
        ("0:MCI 12:MCI 36:MCI 48:AD", "MCIs", "MCIc"),
        ("0:MCI 12:MCI 36:MCI 60:AD", "MCIs", "only after month 48"),
        ("0:MCI 12:MCI 24:MCI", "do not tell", "MCIs"),
        ("0:MCI 12:MCI 24:MCI 48:AD", "do not tell", "MCIc"),
        ("0:MCI 12:AD", "dementia by the landmark", "MCIc"),
        ("0:MCI 6:AD 12:MCI 36:MCI", "dementia by the landmark", "reverted"),
        ("0:MCI 12:MCI 24:AD 36:MCI", "MCIc", "reverted"),
        ("0:MCI 12:MCI 36:CN", "MCIs", "reverted"),
        ("0:MCI 12:CN 36:CN", "no longer MCI", "reverted"),
        ("0:MCI 6:MCI 24:MCI 36:MCI", "no diagnosis at the landmark", "MCIs"),
        ("0:MCI 6:MCI 12:unknown 24:AD", "no diagnosis at the landmark", "MCIc"),
        ("0:mci 11:mci 25:Dementia", "MCIc", "MCIc"),
        ("0:MCI 3:AD", "dementia by the landmark", "no visit 6 months before"),
        ("0:MCI@1.5 12:MCI@3 36:MCI@3", "field strength", "field strength"),
        ("0:MCI@1.5 12:MCI 36:MCI@3", "MCIs", "field strength"),
        ("0:MCIc 12:MCIc", "MCIc", "MCIc"),
        ("0:CN 12:MCI 24:AD", None, None),
    ],
)
def test_who_takes_part(course, nested, published):
    for protocol, expected in (("nested", nested), ("published", published)):
        found = place(person(course), CONVERSION, DEFAULTS, protocol)
        if expected in (None, *CONVERSION.classes):
            assert found == expected
        else:
            assert expected in found.reason


@pytest.mark.parametrize(
    ("course", "expected"),
    [
        ("0:MCI 12:MCI 36:AD", "MCIc"),
        ("0:MCI 12:AD", LeftOut("dementia by the landmark, month 12")),
        ("0:MCI 24:AD", LeftOut("no diagnosis at the landmark, month 12")),
        ("0:MCI 12:MCI 36:MCI", None),
        ("0:CN 12:CN", "CN"),
        ("0:CN 6:CN 24:CN", LeftOut("no visit at the landmark, month 12")),
        ("0:AD", None),
    ],
)
def test_converters_against_a_diagnosis_are_not_seen_after_converting(course, expected):
    assert place(person(course), Task(("MCIc", "CN")), DEFAULTS, "nested") == expected


@settings(derandomize=True, max_examples=100)
@given(st.dictionaries(st.integers(1, 40), st.sampled_from(["CN", "MCI", "AD"]), max_size=5))
def test_at_baseline_the_classes_are_those_of_every_other_paper(later):
    someone = person(
        " ".join(f"{month}:{now}" for month, now in [(0, "MCI"), *sorted(later.items())])
    )
    own = place(someone, CONVERSION, DEFAULTS | PAPER.at_baseline, "nested")
    common = classes.place(someone, CONVERSION, {}, "nested")
    assert own == common or (isinstance(own, LeftOut) and isinstance(common, LeftOut))


def test_only_the_last_scan_by_each_time_point_is_processed():
    assert scan_months([0, 3, 6, 12, 18, 24, 60], DEFAULTS) == {0, 6, 12, 24}
    assert scan_months([0, 3, 13, 18, 41], DEFAULTS) == {0, 3, 18, 41}


def test_the_defaults_fit_their_schema_and_are_the_papers():
    schema, printed = paper_file("schema.yaml"), paper_file("printed.yaml")
    jsonschema.validate(DEFAULTS | PAPER.at_baseline, schema)
    assert printed["settings"].items() <= DEFAULTS.items()
    assert sum(printed["conversions"].values()) == printed["people"]["MCIc"]["n"]
    assert [sum(counts.values()) for counts in printed["visits"].values()] == [339, 235]
    for wrong in ({"months": [6, 12]}, {"blocks": ["vbm"]}, {"t_s": 65}, {"w": 0}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(DEFAULTS | wrong, schema)


def test_the_block_gives_back_each_scan_and_repeats_a_missed_one(tmp_path):
    visits = courses([None] * 3, (0, 6, 24))
    scans = brains(visits, lambda *_: 0)
    del scans["p000", 6], scans["p001", 0]
    block = read_intensity(write_cohort(tmp_path, visits, scans)[1]["intensity"])
    assert block.participants == ["p000", "p002"]
    read = block.read(np.array(block.series("p000", [0, 6, 12, 24, 36])), 5, 90) * block.step
    expected = [scans["p000", month][BRAIN.data][5:90] for month in (0, 0, 0, 24, 24)]
    assert read == pytest.approx(np.array(expected), abs=0.201)
    assert np.load(block.path).shape == (7, BRAIN.data.sum())
    block.path.write_bytes(block.path.read_bytes()[:-1])
    with pytest.raises(InputError, match="cut short"):
        block.read(np.array([6]), 0, BRAIN.data.sum())


def run(folder, files, task=CONVERSION, **changes):
    paths = [folder / f"{protocol}.json" for protocol in PROTOCOLS]
    for protocol, path in zip(PROTOCOLS, paths, strict=True):
        fit(
            "huang2017",
            task.classes,
            protocol,
            few_settings(**changes),
            {"folds": 4},
            0,
            *files,
            path,
        )
    summarise(paths, folder)
    metrics, people = read_tsv(folder / "metrics.tsv"), read_baseline(files[0])
    fits = [Fit.load(path) for path in paths]
    results = Results(
        fits,
        metrics,
        json.loads(json.dumps(paper_file("printed.yaml"))),
        people,
        files[0].parent / "resources",
    )
    outputs = describe(results)
    return results, outputs, {e.number: e.rows for e in outputs.exhibits if isinstance(e, Table)}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Converters lose grey matter faster, and start out like everyone else."""
    visits = courses(CONVERSIONS)
    scans = brains(visits, lambda name, month: month / 5 * bool(CONVERSIONS[int(name[1:])]))
    return write_cohort(tmp_path_factory.mktemp("cohort"), visits, scans)


@pytest.fixture(scope="module")
def whole(files, tmp_path_factory):
    return run(tmp_path_factory.mktemp("results"), files)


def test_progressive_atrophy_is_found_and_needs_the_follow_ups(whole):
    results, _, _ = whole
    nested = results.fits[0]
    assert nested.counts == {"MCIc": 12, "MCIs": 17}
    assert nested.details["months"] == [0, 6, 12]
    assert results.estimate(nested, "intensity", "hierarchy", "auc")[0] > 90
    assert results.estimate(nested, "intensity", "hierarchy, baseline visit", "auc")[0] < 75
    frequency = nib.load(nested.image("frequency")).get_fdata()
    assert (
        frequency[ATROPHY & BRAIN.data].mean() > 0.9 > 0.5 > frequency[~ATROPHY & BRAIN.data].mean()
    )


def test_the_count_expected_by_chance_is_that_of_the_unaffected_voxels(whole):
    nested = whole[0].fits[0]
    unaffected = nib.load(nested.image("frequency")).get_fdata()[~ATROPHY & BRAIN.data]
    entry = nested.details["selection"][0]
    assert entry["t_s"] == 0.65
    assert entry["by_chance"] / BRAIN.data.sum() == pytest.approx(unaffected.mean(), abs=0.05)
    assert entry["selected"] == pytest.approx(nib.load(nested.image("frequency")).get_fdata().sum())


def test_every_exhibit_is_there_beside_the_printed_figures(whole):
    _, outputs, tables = whole
    assert [e.number for e in outputs.exhibits] == [*"123456789", "3", "S1", "S1"]
    assert tables["2"] == [
        ["Printed", "11", "28", "17", "7", "7", None, "70"],
        ["Published protocol", "1", "2", "0", "8", "4", "1", "16"],
        ["Nested", "0", "0", "0", "8", "4", "0", "12"],
    ]
    converters = {row[2]: " ".join(row[3:]) for row in tables["3"] if row[1] == "MCIc"}
    assert converters["Printed"] == "70 61 65 52 52 31 8 339"
    assert converters["Published protocol: scans read"] == "16 15 13 0 5 1 0 50"
    assert converters["Nested: scans read"] == "12 12 12 0 0 0 0 36"
    printed = {(row[1], row[2]): float(row[3]) for n in "589" for row in tables[n] if row[3]}
    assert printed["0.65", "Accuracy"] == 79.3
    assert printed["Baseline visit", "AUC"] == 75.4
    assert printed["Single classifier", "Sensitivity"] == 54.9
    assert all(row[4] and row[5] for number in "56789" for row in tables[number])
    assert {"task": "MCIc vs MCIs", "metric": "auc", "value": 0.812} in outputs.printed
    assert "different question of fewer people" in outputs.caveats["printed"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_quick_plan_is_the_headline_model(whole, files, protocol):
    results, _, _ = whole
    sample = sample_of(files, protocol, few_settings())
    quick = score_headline("huang2017", sample, protocol, few_settings(), folds=4)
    for metric in ("auc", "accuracy"):
        full = results.estimate(
            results.fits[PROTOCOLS.index(protocol)], "intensity", "hierarchy", metric
        )
        assert 100 * quick[metric] == pytest.approx(full[0])


def test_a_fold_in_which_nothing_passes_says_so(files, tmp_path):
    nothing = {"t_s": [], "t_h": [], "w": [3]}
    results, outputs, tables = run(tmp_path, files, t_s=0.999, months=[0], sweeps=nothing)
    assert set(results.fits[0].predictions["predicted"]) == {"MCIs"}
    assert any("No voxel passed" in note and "(in 4 of 4 folds)" in note for note in outputs.notes)
    assert "5" not in tables
    assert not any(row[3] for row in tables["7"]), "the paper's sweep held another t_s"
    (curves,) = (each for each in outputs.exhibits if isinstance(each, Chart))
    assert "Printed" not in {marks.label for panel in curves.panels for marks in panel.marks}


def test_one_protocol_runs_when_the_other_has_too_few_people(files, tmp_path):
    results, outputs, tables = run(tmp_path, files, landmark_month=36)
    assert [bool(each.skipped) for each in results.fits] == [True, False]
    assert all(row[4] and not row[5] for row in tables["8"])
    assert len(outputs.exhibits[-1].maps) == 1


def test_a_printed_count_stands_only_under_the_papers_own_interval(whole):
    (each,) = compare_sources(whole[0])
    split = each.published.details | {"intervals": [0, 6, 12, 18, 24, 30, 36]}
    table = conversion_table(replace(each, published=replace(each.published, details=split)))
    assert table.rows[0] == ["Printed", "11", "28", "17", "7", None, None, "70"]


def test_single_visits_with_any_names(tmp_path):
    visits = courses([None] * 30, [0]).assign(diagnosis=["old", "young", "other"] * 10)
    files = write_cohort(
        tmp_path, visits, brains(visits, lambda name, _: 12 * (int(name[1:]) % 3 == 0))
    )
    results, outputs, tables = run(tmp_path, files, Task(("old", "young")))
    assert results.estimate(results.fits[0], "intensity", "hierarchy", "auc")[0] > 90
    assert any("the longitudinal model is the baseline one" in note for note in outputs.notes)
    assert [row[3:] for row in tables["8"][:4]] == [row[3:] for row in tables["8"][4:8]]
    assert "2" not in tables
    assert not outputs.printed
    results, outputs, _ = run(tmp_path, files, Task(("old", "young", "other")))
    assert all("two classes" in each.skipped for each in results.fits)
