"""Under the landmark design, neither a person's future nor the held-out people reach a fit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from alzflow.evaluation.engine import fit_fold
from alzflow.evaluation.folds import make_folds
from alzflow.papers.fitting import make_plan
from alzflow.papers.huang2017.people import scan_months
from alzflow.papers.plan import Request
from hypothesis import given, settings
from hypothesis import strategies as st
from intensity_cohort import BRAIN, brains, courses, few_settings, sample_of, write_cohort

SETTINGS = few_settings()
VISITS = courses([24, 36, None, None] * 5, (0, 3, 6, 12, 24, 36, 48))
SCANS = brains(VISITS, lambda *_: 0)
# Failed scans, so that a later one could be tempted to fill a gap.
del SCANS["p000", 12], SCANS["p002", 6], SCANS["p002", 12]
LATER_MONTHS = (13, 18, 24, 30, 36, 48, 60)


def models(sample, protocol):
    return (
        make_plan("huang2017", Request(sample, protocol, SETTINGS, 4, 1, 0)).experiments[0].models
    )


def inputs(folder, visits, scans, protocol):
    """Each person's label, and all the intensities that any model can read of them."""
    wanted = {
        name: scan_months(own.tolist(), SETTINGS)
        for name, own in visits.groupby("participant")["month"]
    }
    processed = {
        (name, month): scan for (name, month), scan in scans.items() if month in wanted[name]
    }
    sample = sample_of(write_cohort(folder, visits, processed), protocol, SETTINGS)
    seen = {name: [label] for name, label in zip(sample.participants, sample.labels, strict=True)}
    for model in models(sample, protocol):
        series = model.estimator.series
        for name, row in zip(sample.participants, model.inputs[:, 0].astype(int), strict=True):
            for rows in (series.scans[row], series.selecting(row)):
                seen[name].append(series.read(rows, 0, series.size).tobytes())
    return seen


def with_future(name, future, seed=1):
    """`future` has a month's diagnosis, field strength and whether its scan is usable."""
    own = pd.DataFrame(
        {"participant": name, "month": month, "diagnosis": diagnosis, "field_strength": strength}
        for month, (diagnosis, strength, _) in future.items()
    )
    visits = pd.concat([VISITS.query("participant != @name or month <= 12"), own])
    scans = {scan: values for scan, values in SCANS.items() if scan[0] != name or scan[1] <= 12}
    random = np.random.default_rng(seed)
    usable = (month for month, (*_, passed) in future.items() if passed)
    return visits, scans | {(name, month): random.uniform(0, 100, BRAIN.shape) for month in usable}


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return inputs(tmp_path_factory.mktemp("before"), VISITS, SCANS, "nested")


@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    name=st.sampled_from(["p000", "p001", "p002", "p003"]),
    future=st.dictionaries(
        st.sampled_from(LATER_MONTHS),
        st.tuples(
            st.sampled_from(["CN", "MCI", "AD"]), st.sampled_from([1.5, 3, None]), st.booleans()
        ),
    ),
    at_horizon=st.tuples(st.sampled_from(["MCI", "AD"]), st.just(3), st.booleans()),
)
def test_after_the_landmark_nothing_counts_but_the_label(
    before, tmp_path_factory, name, future, at_horizon
):
    future = future | {36: at_horizon}
    after = inputs(tmp_path_factory.mktemp("after"), *with_future(name, future), "nested")
    converts = any(now == "AD" for month, (now, *_) in future.items() if month <= 36)
    assert after == before | {name: ["MCIc" if converts else "MCIs", *before[name][1:]]}


def test_a_scan_before_the_landmark_does_count(before, tmp_path):
    after = inputs(tmp_path, VISITS, SCANS | {("p001", 12): SCANS["p003", 12]}, "nested")
    assert [name for name in before if before[name] != after[name]] == ["p001"]


def test_the_published_protocol_is_caught(tmp_path):
    """The same scans, and only the diagnoses differ."""
    converting = VISITS.copy()
    converting.loc[converting.eval("participant == 'p003' and month >= 24"), "diagnosis"] = "AD"
    stable = inputs(tmp_path / "stable", VISITS, SCANS, "published")["p003"]
    converter = inputs(tmp_path / "converter", converting, SCANS, "published")["p003"]
    assert stable[1] != converter[1]
    assert stable[2] == converter[2], "voxels are selected on every scan"


def test_the_published_cut_follows_shuffled_labels(tmp_path):
    sample = sample_of(write_cohort(tmp_path, VISITS, SCANS), "published", SETTINGS).shuffled(0)
    series = models(sample, "published")[0].estimator.series
    cut = (series.scans != series.selection_scans).any(axis=1)
    assert np.array_equal(cut, sample.labels == "MCIc")


@pytest.mark.parametrize("what", ["features", "labels"])
@pytest.mark.parametrize("side", ["test", "train"])
def test_only_training_people_move_a_nested_fit(tmp_path, what, side):
    sample = sample_of(write_cohort(tmp_path / "before", VISITS, SCANS), "nested", SETTINGS)
    fold = make_folds(sample.participants, sample.labels, 4, 1, 0)[0]
    rows = getattr(fold, side)[:5]
    if what == "labels":
        labels = sample.labels.copy()
        labels[rows] = np.where(labels[rows] == "MCIc", "MCIs", "MCIc")
        changed = replace(sample, labels=labels)
    else:
        others = brains(
            VISITS[VISITS["participant"].isin(sample.participants[rows])], lambda *_: 9, 1
        )
        changed = sample_of(
            write_cohort(tmp_path / "after", VISITS, SCANS | others), "nested", SETTINGS
        )

    def scores(sample):
        for model in models(sample, "nested"):
            fitted = fit_fold(model, sample.labels, fold)
            for each in (fitted, *(model.variants(fitted).values() if model.variants else ())):
                yield each.decision_function(model.inputs[fold.train[5:]])

    moved = [
        not np.array_equal(*pair) for pair in zip(scores(sample), scores(changed), strict=True)
    ]
    assert moved == [side == "train"] * 11
