"""The protocol as we read the paper. Its leaks are deliberate: everyone is adjusted and scaled
together, and the penalties and C are those that score best on the folds that are reported."""

from dataclasses import replace

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from alzflow.evaluation.engine import Model
from alzflow.evaluation.folds import make_folds
from alzflow.methods.joint_svm import linear_grid
from alzflow.methods.tuning import InnerFold, encode_labels
from alzflow.papers.plan import Experiment, Plan, Request
from alzflow.papers.sheng2022.methods import Method, methods, other_classifiers
from alzflow.papers.sheng2022.record import Record


def plan_published(request: Request) -> Plan:
    sample, settings = request.sample, request.settings
    labels = encode_labels(sample.labels)[1]
    count = min(settings["published"]["folds"], *sample.counts.values())
    folds = make_folds(sample.participants, sample.labels, count, 1, request.seed)
    masks = [np.isin(np.arange(len(labels)), fold.train) for fold in folds]

    def tuned(method: Method) -> Model:
        features = method.inputs.prepare.fit_transform(method.inputs.matrix, labels)
        steps: tuple
        if method.joint:
            steps = method.joint.tune([InnerFold(features, train) for train in masks], labels)
        else:
            fitted = (clone(method.reducer).fit(features[train], labels[train]) for train in masks)
            reduced = list(map(InnerFold, (each.transform(features) for each in fitted), masks))
            grid = linear_grid(settings["c"], balanced=False)
            steps = method.reducer, grid.svc(*grid.best_by_folds(reduced, labels), features)
        return Model(method.features, method.name, make_pipeline(*steps), features)

    proposed, *comparators = methods(request)
    record, model = Record(request, proposed), tuned(proposed)
    models = [
        replace(
            model,
            headline=True,
            watch=lambda fitted, *_: record.of_fold(proposed.inputs.prepare, fitted[0], fitted[1]),
        ),
        *(
            replace(model, name=name, estimator=make_pipeline(model.estimator[0], classifier))
            for name, classifier in other_classifiers(request).items()
        ),
        *map(tuned, comparators),
    ]
    return Plan([Experiment(models, folds)], record.findings)
