"""With the folds fixed, held-out people must have no influence on a nested fit."""

from dataclasses import replace

import numpy as np
import pytest
from alzflow.evaluation.engine import cross_validate
from alzflow.evaluation.folds import make_folds
from alzflow.evaluation.tasks import Task
from alzflow.papers.fitting import make_plan
from alzflow.papers.plan import Request
from alzflow.papers.sample import load_sample
from vbm_cohort import paper_file, write_cohort


@pytest.fixture(scope="module", params=[("AD", "CN"), ("AD", "MCI", "CN")], ids="-".join)
def sample(request, tmp_path_factory):
    files = write_cohort(tmp_path_factory.mktemp("cohort"), dict.fromkeys(request.param, 16), 0.4)
    loaded = load_sample(Task(request.param), *files)
    # Gaps, so that the imputed values are put to the test too.
    loaded.tables["texture"].iloc[::5, 0] = np.nan
    loaded.visits.loc[loaded.participants[::6], "icv"] = np.nan
    return loaded


def changed(sample, rows, what):
    rng = np.random.default_rng(0)
    if what == "labels":
        labels = sample.labels.copy()
        classes = sample.task.classes
        labels[rows] = [classes[classes.index(label) - 1] for label in labels[rows]]
        return replace(sample, labels=labels)
    voxels, texture, visits = (
        table.copy() for table in (sample.vbm.voxels, sample.tables["texture"], sample.visits)
    )
    voxels[rows] += rng.normal(0, 0.05, voxels[rows].shape)
    texture.iloc[rows] = rng.normal(3, 5, texture.iloc[rows].shape)
    visits.loc[sample.participants[rows], ["age", "icv", "sex"]] = [20, 900, "F"]
    vbm = replace(sample.vbm, voxels=voxels)
    return replace(sample, vbm=vbm, tables={"texture": texture}, visits=visits)


def fitted_models(sample, protocol, fold):
    """Each model of the real plan, as the engine fits it, by its scores on its training people."""
    plan = make_plan("xiao2017", Request(sample, protocol, paper_file(), 4, 1, 0))
    scores = {}

    def watched(model):
        def watch(fitted, *_):
            variants = model.variants(fitted) if model.variants else {}
            for name, each in {model.name: fitted, **variants}.items():
                scores[model.features, name] = each.decision_function(model.inputs[fold.train])

        return replace(model, watch=watch)

    models = [watched(model) for model in plan.experiments[0].models]
    cross_validate(models, [fold], sample.participants, sample.labels, sample.task.classes)
    return scores


def moved(sample, protocol, what, side):
    """For each model, whether its fit changes with the people on one side of a fold."""
    fold = make_folds(sample.participants, sample.labels, 4, 1, 0)[0]
    before = fitted_models(sample, protocol, fold)
    after = fitted_models(changed(sample, getattr(fold, side)[:12], what), protocol, fold)
    return {name: not np.array_equal(before[name], after[name]) for name in before}


@pytest.mark.parametrize("what", ["features", "labels"])
def test_held_out_people_leave_every_nested_fit_the_same(sample, what):
    changes = moved(sample, "nested", what, "test")
    assert len(changes) == 12
    assert not any(changes.values())


@pytest.mark.parametrize("what", ["features", "labels"])
def test_the_same_change_to_training_people_moves_every_nested_fit(sample, what):
    assert all(moved(sample, "nested", what, "train").values())


@pytest.mark.parametrize("what", ["features", "labels"])
def test_the_published_protocol_is_caught(sample, what):
    changes = moved(sample, "published", what, "test")
    assert changes["vbm", "SVM"]
    assert changes["texture+vbm", "covariance SVM-RFE"]
