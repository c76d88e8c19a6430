"""The paper's experiments, under either protocol."""

from typing import Any

from alzflow.evaluation.engine import Model
from alzflow.evaluation.folds import Fold, make_folds
from alzflow.imaging.longitudinal.outputs import TOP
from alzflow.methods.hierarchy import SelectedVoxelLogistic, VoxelHierarchy
from alzflow.methods.hierarchy_levels import Penalties, Setting
from alzflow.papers.huang2017 import names
from alzflow.papers.huang2017.inputs import intensity_of, protocol_series, series_at, time_points
from alzflow.papers.huang2017.record import Record, baseline_shortfall, single_shortfall
from alzflow.papers.plan import Experiment, Plan, Request, Unsupported


def plan(request: Request) -> Plan:
    sample, settings = request.sample, request.settings
    if len(sample.task.classes) > 2:
        raise Unsupported("the hierarchy tells two classes apart, and no more")
    nested = request.protocol == "nested"
    months = time_points(request)
    series = protocol_series(request, months)
    c, fixed = Penalties(**settings["c"]), _setting(settings)
    variants = {names.FIXED: fixed} | {
        names.swept(parameter, value): _setting({**settings, parameter: value})
        for parameter in names.SWEEPS
        for value in settings["sweeps"][parameter]
    }
    hierarchy = VoxelHierarchy(
        series,
        tuple(dict.fromkeys(variants.values())),
        c,
        balanced=nested,
        folds=(settings if nested else settings["published"])["inner_folds"],
        random_state=request.seed,
        keep_all=not request.quick,
    )
    columns = sample.columns([names.FEATURES])
    inputs = sample.matrix(columns)
    record = Record(request, series, months, variants)

    def model(name: str, estimator: Any, **more: Any) -> Model:
        return Model(names.FEATURES, name, estimator, inputs, columns=columns, **more)

    if request.quick:
        models = [model(names.PROPOSED, hierarchy, headline=True)]
    else:
        at_baseline = VoxelHierarchy(series_at(intensity_of(sample), [0]), (fixed,), c, nested)
        # The same ridge as the image level's, on intensities scaled like its probabilities.
        single = SelectedVoxelLogistic(series, fixed.t_s, c.voxel, c.image / TOP**2, nested)
        models = [
            model(
                names.PROPOSED,
                hierarchy,
                headline=True,
                variants=lambda fitted: {n: fitted.with_setting(s) for n, s in variants.items()},
                watch=record.watch,
            ),
            model(names.BASELINE, at_baseline, watch=baseline_shortfall),
            model(names.SINGLE, single, watch=single_shortfall),
        ]
    return Plan([Experiment(models, _folds(request))], record.findings)


def _setting(values: Any) -> Setting:
    return Setting(values["t_s"], values["t_h"], int(values["w"]))


def _folds(request: Request) -> list[Fold]:
    if request.protocol == "nested":
        return request.outer_folds()
    sample = request.sample
    folds = min(request.settings["published"]["folds"], *sample.counts.values())
    return make_folds(sample.participants, sample.labels, folds, 1, request.seed)
