"""The nested protocol: adjustment, filters, selection and tuning come from the training fold."""

from dataclasses import replace

from sklearn.pipeline import make_pipeline

from alzflow.evaluation.engine import Model
from alzflow.methods.joint_svm import linear_grid
from alzflow.methods.svm_grid import GridSvm
from alzflow.papers.plan import Experiment, Plan, Request
from alzflow.papers.sheng2022.methods import Method, methods, other_classifiers
from alzflow.papers.sheng2022.record import Record


def plan_nested(request: Request) -> Plan:
    proposed, *comparators = methods(request)
    record = Record(request, proposed)
    others = other_classifiers(request)
    headline = replace(
        _model(request, proposed),
        headline=True,
        variants=lambda fitted: {name: fitted.with_classifier(c) for name, c in others.items()},
        watch=lambda fitted, *_: record.of_fold(fitted.prepare_, fitted.selector_, fitted.svm_),
    )
    models = [headline, *(_model(request, method) for method in comparators)]
    return Plan([Experiment(models, request.outer_folds())], record.findings)


def _model(request: Request, method: Method) -> Model:
    inputs, settings = method.inputs, request.settings
    estimator = method.joint or GridSvm(
        make_pipeline(inputs.prepare, method.reducer),
        linear_grid(settings["c"], balanced=True),
        settings["inner_folds"],
        request.seed,
    )
    return Model(method.features, method.name, estimator, inputs.matrix, columns=inputs.columns)
