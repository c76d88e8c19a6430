"""`alzflow predict`: check that two studies match, fit in the first, and apply in the second."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from alzflow.cli.run import run
from alzflow.cohort.build import build_index
from alzflow.errors import InputError
from alzflow.files import write_json
from alzflow.layout import study_config
from alzflow.papers.registry import PAPERS
from alzflow.prediction import checks
from alzflow.prediction.card import Card
from alzflow.prediction.prevalence import Stated
from alzflow.settings.load import load_settings
from alzflow.settings.places import require_cohort
from alzflow.settings.validation import nearest
from alzflow.tsv import read_tsv
from alzflow.workflow import paths, prediction
from alzflow.workflow.launcher import STATE
from alzflow.workflow.plan import Plan
from alzflow.workflow.prediction_choice import matching_papers, saved_models


def predict(options: Namespace, forwarded: list[str]) -> int:
    study, new = options.study, options.new_study
    if study.resolve() == new.resolve():
        raise InputError(
            f"{study} is given twice, and a model cannot be tested on its own people. Their "
            "held-out scores are in results/<paper>/predictions.tsv. Name a second study."
        )
    for paper in options.paper:
        if paper not in PAPERS:
            raise InputError(f"--paper: {paper!r} is unknown. {nearest(paper, PAPERS)}")
    asked: dict[str, Any] = {"prevalence": _stated(options.prevalence)}
    asked |= {"unrelated_identifiers": True} if options.unrelated_identifiers else {}
    overrides = {"cohort": {"undiagnosed": True}, "predict": asked}
    target = _plan(new, overrides)

    if options.saved:
        models = saved_models(study, options.paper)
    else:
        source = _plan(study, {"predict": {"papers": [*dict.fromkeys(options.paper)] or None}})
        papers, passed_over = matching_papers(source, target, study, new)
        _say(*(f"Leaving out {paper}: {reason}." for paper, reason in passed_over.items()))
        _say(f"Fitting the models in {study}")
        if _run(study, {"predict": {"papers": papers}}, "models", forwarded):
            return 1
        models = [study / path for path in prediction.models(source, papers)]

    asked["models"] = [str(path.absolute()) for path in models]
    _say(f"Applying the models in {new}")
    if _check_snps_first(new, target, models, overrides, forwarded):
        return 1
    if _run(new, overrides, "predict", forwarded):
        return 1
    _say(*_summary(new / prediction.FOLDER))
    return 0


def _stated(words: Sequence[str]) -> Stated:
    parts = [word.rpartition("=") for word in words]
    try:
        shares = {name: float(share) for name, _, share in parts}
    except ValueError:
        shares = {}
    in_range = all(0 < share < 1 for share in shares.values())
    if len(shares) < len(words) or not in_range or ("" in shares and len(shares) > 1):
        raise InputError(
            "--prevalence takes one share above 0 and below 1, such as 0.1, or one for each "
            "class, as in --prevalence AD=0.1 --prevalence MCI=0.3."
        )
    return shares.get("", shares) or None


def _plan(study: Path, overrides: dict[str, Any]) -> Plan:
    settings = load_settings([study_config(study)], overrides)
    require_cohort(settings["cohort"], study)
    runs_freesurfer = bool(settings["run_freesurfer"]["program"])
    return Plan(settings, build_index(settings["cohort"], study, runs_freesurfer))


def _check_snps_first(
    new: Path, target: Plan, models: list[Path], overrides: dict[str, Any], forwarded: list[str]
) -> int:
    """The index does not list a genotype file's SNPs, and scans should not come before them."""
    cards = [c for c in map(Card.load, models) if "snp" in c.used]
    cards = [card for card in cards if not prediction.obstacle(target, card)]
    if not (cards and target.index.genotyped and target.index.scans):
        return 0
    block = paths.block_file("snp")
    if failed := _run(new, overrides, str(block), forwarded):
        return failed
    checks.require_fit(cards, {}, {"snp": dict.fromkeys(read_tsv(new / block), ())}, [])
    return 0


def _run(study: Path, overrides: dict[str, Any], target: str, forwarded: list[str]) -> int:
    # A cluster's jobs read this file too, so it lies in the study.
    file = (study / STATE / "predict.yaml").absolute()
    write_json(file, overrides)
    return run(study, [target, *forwarded, f"--configfile={file}"], say_where=False)


def _summary(folder: Path) -> Iterator[str]:
    models, metrics = (read_tsv(folder / f"{name}.tsv") for name in ("models", "metrics"))
    aucs = {(r.paper, r.task): r for r in metrics[metrics["metric"] == "auc"].itertuples()}
    if "data" in models:
        yield "SIMULATED DATA"
    rows = models.fillna({"skipped": "", "notes": ""}).itertuples()
    # The results come last, where the terminal leaves them in sight.
    for model in sorted(rows, key=lambda model: not model.skipped):
        if model.skipped:
            yield f"{model.paper}, {model.task}: not applied, as {model.skipped}."
            continue
        yield f"{model.paper}, {model.task}:"
        yield f"  Trained on {model.trained_on}, with a held-out AUC of {model.held_out_auc:.2f}."
        yield (
            f"  {model.scored:.0f} people have a probability, for a prevalence of "
            f"{model.prevalence}."
        )
        if model.not_scored:
            yield f"  exclusions.tsv says why {model.not_scored:.0f} got none."
        if auc := aucs.get((model.paper, model.task)):
            interval = f"{auc.ci_low:.2f} to {auc.ci_high:.2f}"
            yield f"  AUC {auc.value:.2f} ({interval}) in {auc.n} of the new people."
        if model.notes:
            yield f"  {model.notes}"
    yield f"The probabilities are in {folder / 'predictions.tsv'}, for research, not diagnosis."
    yield "Each is that of the task's first class."


def _say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
