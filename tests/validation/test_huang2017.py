"""huang2017 on real heads, on simulated progressive atrophy, and on simulated ageing alone."""

import subprocess
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from agreement import show
from alzflow.cohort.index import Visit
from alzflow.evaluation.scoring import score
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.features.intensity import read_intensity, write_intensity
from alzflow.methods.batched_logistic import Training, fit_voxels
from alzflow.papers.fitting import fit, headline_of, make_plan, score_headline
from alzflow.papers.huang2017 import names
from alzflow.papers.plan import Request
from alzflow.papers.stored import Fit
from alzflow.simulate import planted
from alzflow.simulate.anatomy import anatomy, centres
from alzflow.simulate.measures import ATROPHY_PER_YEAR_OF_AGE, measure
from alzflow.tsv import read_tsv, write_tsv
from intensity_cohort import CONVERSION, MONTHS, paper_file, sample_of
from logistic_oracle import confidence, reference
from simulated_volumes import mci_people, template_grid, write_visits
from sklearn.metrics import roc_auc_score

NULL_COHORTS = 20


@pytest.fixture(scope="module")
def ixi_results(ixi):
    alzflow = Path(sys.executable).with_name("alzflow")
    subprocess.run([alzflow, "run", ixi.folder.parent, "huang2017"], check=True)
    return ixi.folder


def test_older_against_younger(ixi_results):
    metrics = read_tsv(ixi_results / "huang2017" / "metrics.tsv")
    auc = metrics[metrics["headline"] & (metrics["metric"] == "auc")].set_index("protocol")
    show("Older against younger, AUC", auc[["value", "ci_low", "ci_high", "n"]])
    assert auc.loc["nested", "n"] == 80
    assert auc.loc["nested", "value"] >= 0.9


def sampled_voxels(values, older):
    """At random, and the most awkward of each kind."""
    random = np.random.default_rng(0)
    inside, spread = np.count_nonzero(values, axis=0), np.ptp(values, axis=0)
    gap = np.maximum(
        values[older].min(axis=0).astype(int) - values[~older].max(axis=0),
        values[~older].min(axis=0).astype(int) - values[older].max(axis=0),
    )
    kinds = {
        "random": random.choice(len(inside), 200, replace=False),
        "least varied": np.argsort(spread, kind="stable")[:25],
        "in fewest brains": np.argsort(np.where(inside > 0, inside, 99), kind="stable")[:25],
        "in about half": np.argsort(np.abs(inside - len(older) // 2), kind="stable")[:25],
        "nearest to separable": np.argsort(np.where(spread > 50, -gap, 999), kind="stable")[:25],
    }
    return [(kind, voxel) for kind, voxels in kinds.items() for voxel in voxels]


@pytest.mark.parametrize("visits", [1, 6])
@pytest.mark.parametrize("people", [16, 80])
def test_real_voxels_are_fitted_as_by_scikit_learn(ixi_results, people, visits):
    """IXI has one visit. Neighbouring voxels stand in for more, and are nearly as collinear; half
    the people repeat their third. Among 16 people, many voxels are separable."""
    block = read_intensity(ixi_results / "features" / "intensity.npy")
    diagnoses = read_tsv(ixi_results / "cohort" / "visits.tsv").set_index("participant")[
        "diagnosis"
    ]
    chosen = diagnoses.groupby(diagnoses).head(people // 2)
    older = (chosen == "older").to_numpy()
    values = block.read(
        np.array([block.rows[name][0] for name in chosen.index]), 0, block.mask.data.sum()
    )
    kinds, voxels = zip(*sampled_voxels(values, older), strict=True)
    table = np.vstack(
        [values.take(np.add(voxels, shift), axis=1, mode="clip") for shift in range(visits)]
    )
    scans = np.arange(people)[:, None] + people * np.arange(visits)
    scans[::2, 3:] = scans[::2, 2:3] if visits > 3 else 0

    rows = []
    for balanced in (True, False):
        # Without some of one class, so that the weights matter.
        kept = np.flatnonzero(~older | (np.cumsum(older) > people // 8))
        fits = fit_voxels(table, scans[kept], Training(older[kept], balanced), 1, block.step)
        for at, kind in enumerate(kinds):
            X = table[scans[kept], at] * block.step
            model = reference(X, older[kept], 1, balanced)
            scores = model.decision_function(X)
            rows.append(
                {
                    "kind": kind,
                    "coefficient": np.abs(fits.coef[:, at] - model.coef_[0]).max(),
                    "log odds": np.abs(X @ fits.coef[:, at] + fits.intercept[at] - scores).max(),
                    "confidence": abs(fits.confidence[at] - confidence(model, X, older[kept])),
                    "separable": confidence(model, X, older[kept]) == 1,
                    # Someone lies on the boundary, and rounding decides their side.
                    "tied": np.abs(scores).min() < 1e-5 and np.ptp(X, axis=0).any(),
                }
            )
    errors = pd.DataFrame(rows)
    totals = dict.fromkeys(errors.columns[1:4], "max") | {"separable": "sum", "tied": "sum"}
    print(f"\nLargest differences, {people} people, {visits} visits")
    print(errors.groupby("kind").agg(totals))
    assert errors["coefficient"].max() < 2e-4
    assert errors["log odds"].max() < 1e-3
    assert errors.loc[~errors["tied"], "confidence"].max() < 1e-9
    assert errors["tied"].mean() < 0.02
    assert people > 16 or errors["separable"].any()


def write_study(folder, people, volumes, grid):
    visits = (Visit(p.ptid, v.month, v.diagnosis, v.age) for p in people for v in p.visits)
    folder.mkdir(exist_ok=True)
    write_tsv(pd.DataFrame(map(asdict, visits)), folder / "visits.tsv")
    grid.mask.like(grid.mask.data.astype(np.uint8)).save(folder / "mask.nii.gz")
    write_intensity(volumes, folder / "mask.nii.gz", folder / "intensity.npy")
    return folder / "visits.tsv", {"intensity": folder / "intensity.npy"}


@pytest.fixture(scope="module")
def diseased(tmp_path_factory):
    """The nested fit at the simulator's usual strength of disease, on 4 mm voxels."""
    folder, grid, people = tmp_path_factory.mktemp("diseased"), template_grid(4), mci_people(400, 1)
    volumes = {}
    for person in people:
        early = (record for record in measure(person, False) if record.visit.month in (0, 6, 12))
        atrophy = {record.visit.month: record.measures.values["atrophy"] for record in early}
        files = write_visits(person, atrophy, grid, folder)
        volumes |= {(person.ptid, month): file for month, file in files.items()}
    files = write_study(folder, people, volumes, grid)
    fit("huang2017", CONVERSION.classes, "nested", paper_file(), {}, 0, *files, folder / "fit.json")
    return Fit.load(folder / "fit.json"), grid.mask


def test_longitudinal_input_beats_the_baseline_visit(diseased):
    result, _ = diseased
    by_model = pd.DataFrame(result.predictions).groupby("model")
    models = names.PROPOSED, names.FIXED, names.BASELINE, names.SINGLE
    auc = pd.DataFrame(
        {
            name: score(by_model.get_group(name), result.classes).set_index("metric").loc["auc"]
            for name in models
        }
    ).T
    show(f"Simulated atrophy, {result.counts}, nested AUC", auc)
    assert (
        auc.loc[[names.PROPOSED, names.FIXED], "value"].min()
        > auc.loc[names.BASELINE, "value"] + 0.05
    )


def test_the_chosen_voxels_lie_on_the_planted_atrophy(diseased):
    result, mask = diseased
    frequency = nib.load(result.image("frequency")).get_fdata()[mask.data]
    maps, points = anatomy(2), mask.points()
    wasting = maps.t1.like(maps.t1_loss).sample(points) > maps.t1_loss.max() / 2
    planted_places = np.any(
        [
            np.linalg.norm(points - centre[:, None], axis=0) < place.radius_mm
            for place in (*planted.ATROPHY, *planted.VENTRICLES)
            for centre in centres(place)
        ],
        axis=0,
    )
    always = frequency == 1
    found = {
        "selected, of the wasting grey matter": frequency[wasting].mean(),
        "selected, outside the planted places": frequency[~planted_places].mean(),
        "expected by chance": result.details["selection"][-1]["by_chance"] / len(frequency),
        "in the planted places, of those always selected": planted_places[always].mean(),
        "in the planted places, of all voxels": planted_places.mean(),
    }
    show("Simulated atrophy, shares of voxels", pd.Series(found))
    assert frequency[wasting].mean() > 0.8
    assert frequency[~planted_places].mean() < 2 * found["expected by chance"]
    assert planted_places[always].mean() > 0.5


def scores_of(files, protocol, seed):
    """The headline's, and the AUC of merely counting the time points that repeat a scan."""
    settings = paper_file() | {"inner_folds": 3}
    settings["published"] |= {"folds": 5, "inner_folds": 3}
    sample = sample_of(files, protocol, settings)
    model, _ = headline_of(make_plan("huang2017", Request(sample, protocol, settings, 5, 1, seed)))
    scans = model.estimator.series.scans[model.inputs[:, 0].astype(int)]
    repeats = (np.diff(scans) == 0).sum(axis=1)
    metrics = score_headline("huang2017", sample, protocol, settings, seed=seed)
    return {
        **{name: metrics[name] for name in ("auc", "accuracy")},
        "auc of repeats": roc_auc_score(sample.labels == "MCIc", repeats),
        **sample.counts,
    }, sample


def test_with_ageing_alone_nested_is_at_chance_and_cut_scans_tell_the_label(tmp_path):
    """Each cohort deals its own diagnoses and missed visits to one pool of ageing heads."""
    grid, pool = template_grid(8), []
    for person in mci_people(312, effect=0):
        start = measure(person, False)[0].measures.values["atrophy"]
        atrophy = {month: start + ATROPHY_PER_YEAR_OF_AGE * month / 12 for month in MONTHS}
        pool.append(write_visits(person, atrophy, grid, tmp_path))
    scores = defaultdict(list)
    for seed in range(NULL_COHORTS):
        people = mci_people(312, effect=0, seed=seed)
        heads = np.random.default_rng(seed).permutation(pool)
        volumes = {
            (person.ptid, visit.month): head[visit.month]
            for person, head in zip(people, heads, strict=True)
            for visit in person.visits
            if visit.month in MONTHS
        }
        files = write_study(tmp_path / "study", people, volumes, grid)
        for protocol in PROTOCOLS:
            found, sample = scores_of(files, protocol, seed)
            scores[protocol].append(found)
        # The published protocol has no class weights, and in the paper the converters are more.
        surplus = sample.participants[sample.labels == "MCIs"][sample.counts["MCIc"] * 61 // 70 :]
        visits = read_tsv(files[0])
        write_tsv(visits[~visits["participant"].isin(surplus)], files[0])
        scores["published, 70 to 61"].append(scores_of(files, "published", seed)[0])
    means = pd.DataFrame({name: pd.DataFrame(found).mean() for name, found in scores.items()})
    show(f"Mean of {NULL_COHORTS} simulated cohorts with no disease effect", means)
    assert abs(means.loc["auc", "nested"] - 0.5) <= 0.04
    assert means.loc["auc of repeats", "published"] > 0.7
    assert means.loc["auc", "published, 70 to 61"] > 0.6
