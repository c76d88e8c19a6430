"""The paper's experiments, under either protocol."""

from collections.abc import Iterator

import numpy as np

from alzflow.evaluation.engine import Model
from alzflow.evaluation.folds import Fold, make_folds
from alzflow.methods.genetic import stratified_sample
from alzflow.methods.missing import MissingValueFilter
from alzflow.methods.tuning import encode_labels
from alzflow.papers.plan import Experiment, Findings, Plan, Request, Unsupported, Watched
from alzflow.papers.sample import VOXEL_BLOCKS
from alzflow.papers.sanchez2021.estimators import whole_method
from alzflow.papers.sanchez2021.feature_sets import FeatureSets
from alzflow.papers.sanchez2021.names import BLIND_TEST, MODEL
from alzflow.papers.sanchez2021.people import in_years
from alzflow.papers.sanchez2021.records import Record, selection_of


def plan(request: Request) -> Plan:
    sample = request.sample
    sets = _feature_sets(request)
    names = [sets.headline] if request.quick else list(sets.columns)
    records = {name: Record(sample, sets.title(name), sets.columns[name]) for name in names}
    if request.protocol == "nested":
        models = [_nested(request, sets, name, records[name]) for name in names]
        experiments = [Experiment(models, request.outer_folds())]
    else:
        experiments = _published(request, sets, records)

    def findings(watched: Watched) -> Findings:
        goal = request.settings["search"]["goal"]
        details = {}
        for name, record in records.items():
            by_model = {model: folds for (of, model), folds in watched.items() if of == name}
            details[name] = record.details(goal, by_model)
        common = [*sets.notes(), *_age_notes(request)] if request.protocol == "nested" else []
        notes = [*common, *_sampling_notes(request, experiments[-1].folds[0])]
        widest = details[min(records)]
        if dropped := {at for each in widest["selections"] for at in each["dropped"]}:
            notes.append(
                f"{len(dropped)} of {len(widest['features'])} features were dropped as missing or "
                "constant (Table S3)."
            )
        return Findings({"sets": details}, notes)

    return Plan(experiments, findings)


def _feature_sets(request: Request) -> FeatureSets:
    sample, max_missing = request.sample, request.settings["max_missing"]
    if voxels := [block for block in sample.blocks if block in VOXEL_BLOCKS]:
        raise Unsupported(f"it searches tables: take {voxels[0]} out of `sanchez2021: blocks`")
    sets = FeatureSets(sample.columns(sample.blocks))
    screen = MissingValueFilter(max_missing).fit(sample.matrix(sets.columns[sets.headline]))
    if not screen.usable_.any():
        raise Unsupported(
            f"every feature of {sets.headline} is constant or missing in more than "
            f"{max_missing:.1%} of the people: raise `sanchez2021: max_missing`, or add features"
        )
    return sets


def _nested(request: Request, sets: FeatureSets, name: str, record: Record) -> Model:
    return Model(
        name,
        MODEL,
        whole_method(request),
        request.sample.matrix(sets.columns[name]),
        headline=name == sets.headline,
        watch=None if request.quick else record.watch,
        columns=sets.columns[name],
    )


def _published(request: Request, sets: FeatureSets, records: dict[str, Record]) -> list[Experiment]:
    """Everyone prepares the features, and the people who choose them and C are then scored."""
    sample, blind = request.sample, _blind_split(request)
    seen, labels = blind.train, sample.labels[blind.train]
    count = min(request.settings["published"]["folds"], *np.bincount(encode_labels(labels)[1]))
    folds = [
        Fold(1, fold.number, seen[fold.train], seen[fold.test])
        for fold in make_folds(sample.participants[seen], labels, count, 1, request.seed)
    ]
    in_folds, on_blind = [], []
    for name, record in records.items():
        method = whole_method(request)
        prepared = method[:-2].fit_transform(sample.matrix(sets.columns[name]))
        chosen = method["select"].fit(prepared[seen], labels).transform(prepared)
        svm = method["svm"].fit(chosen[seen], labels).svm_
        record.beforehand = selection_of(method)
        headline = name == sets.headline
        in_folds.append(Model(name, MODEL, svm, chosen, headline, watch=record.watch))
        on_blind.append(Model(name, BLIND_TEST, svm, chosen, watch=record.watch))
    experiments = [Experiment(in_folds, folds), Experiment(on_blind, [blind])]
    return experiments[:1] if request.quick else experiments


def _blind_split(request: Request) -> Fold:
    labels = encode_labels(request.sample.labels)[1]
    size = int(request.settings["published"]["blind_share"] * len(labels))
    blind = stratified_sample(labels, size, 1, np.random.default_rng(request.seed))
    seen = np.setdiff1d(np.arange(len(labels)), blind)
    if np.bincount(labels[seen], minlength=labels.max() + 1).min() < 2:
        raise Unsupported("too few people: each class needs two besides those of the blind test")
    return Fold(1, 1, seen, blind)


def _age_notes(request: Request) -> Iterator[str]:
    ages = request.sample.visits.reindex(columns=["age"])["age"].astype(float)
    if request.settings["ages"] and (unknown := sum(not in_years(age) for age in ages)):
        yield f"The age filter was skipped for {unknown} people with no age in years."


def _sampling_notes(request: Request, fold: Fold) -> Iterator[str]:
    most = request.settings["search" if request.protocol == "nested" else "published"]["sample"]
    if len(fold.train) > most:
        yield f"Each search scored its chromosomes on its own sample of {most} training people."
