"""Applies saved models to a study, and writes the tables of results/predict."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from alzflow.evaluation.calibration import reliability
from alzflow.evaluation.metrics import score_columns
from alzflow.papers.summary import stack
from alzflow.prediction import checks
from alzflow.prediction.card import COVARIATES, Card
from alzflow.prediction.marks import REASONS, in_training
from alzflow.prediction.origins import other_release
from alzflow.prediction.prevalence import Stated, prevalence
from alzflow.prediction.saved import SavedModel
from alzflow.prediction.scoring import score_people
from alzflow.prediction.study_data import StudyData
from alzflow.prediction.validation import external_metrics, true_classes
from alzflow.tsv import write_tsv

_COLUMNS = {
    "predictions": [
        *("participant", "probability", "prevalence", "score", "predicted"),
        *("imputed", "truth", "not_validated"),
    ],
    "exclusions": ["participant", "reason"],
    "metrics": ["metric", "value", "ci_low", "ci_high", "n"],
    "calibration": ["probability", "observed", "ci_low", "ci_high", "n"],
    "models": [
        *("trained_on", "held_out_auc", "blocks", "prevalence", "scored", "not_scored"),
        *("validated", "skipped", "notes", "alzflow"),
    ],
}


def apply_models(
    models: Sequence[Mapping[str, Any]],
    settings: Mapping[str, Mapping[str, Any]],
    stated: Stated,
    unrelated_identifiers: bool,
    any_release: bool,
    folder: Path,
    data: StudyData,
) -> None:
    """Each of `models` has a `path`, and the `obstacle` for which it is passed over, or None."""
    cards = [Card.load(entry["path"]) for entry in models]
    usable = [card for card, entry in zip(cards, models, strict=True) if not entry["obstacle"]]
    _require_fit(usable, data, any_release)
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in _COLUMNS}
    for card, entry in zip(cards, models, strict=True):
        if entry["obstacle"]:
            tables = {"models": _about(card, skipped=entry["obstacle"])}
        else:
            model = SavedModel.load(entry["path"])
            tables = _apply(model, settings[card.paper], stated, unrelated_identifiers, data)
        for name, table in tables.items():
            parts[name].append(table.assign(paper=card.paper, task=card.task.name))
    simulated = data.simulated or any(card.simulated for card in cards)
    for name, columns in _COLUMNS.items():
        table = stack(parts[name], ["paper", "task", *columns])
        write_tsv(table.assign(data="simulated") if simulated else table, folder / f"{name}.tsv")


def _require_fit(cards: Sequence[Card], data: StudyData, any_release: bool) -> None:
    checks.require_fit(cards, data.known_origins(), data.features, data.sites.tolist(), any_release)
    checks.refuse(
        {
            card.paper: [
                f"The voxels of {block} lie on another grid than the model's, as after a change of "
                "template. Fit the model again with this alzflow."
                for block, grid in card.grids.items()
                if data.grid(block) != grid
            ]
            for card in cards
            if card.grids
        }
    )


def _apply(
    model: SavedModel,
    settings: Mapping[str, Any],
    stated: Stated,
    unrelated_identifiers: bool,
    data: StudyData,
) -> dict[str, pd.DataFrame]:
    card = model.card
    scored, left_out = score_people(model, data)
    shares = prevalence(stated, card.counts)
    scores = list(score_columns(card.classes).values())
    by_class = model.probabilities(scored[scores].to_numpy(), shares).T
    labels, unlabelled = true_classes(card, settings, data)
    unfit = unlabelled | in_training(data, card, model.marks, unrelated_identifiers)
    predictions = scored.assign(
        probability=by_class[0],
        prevalence=shares[card.classes[0]],
        truth=scored.index.map(labels),
        not_validated=scored.index.map(unfit),
    ).reset_index(names="participant")
    if len(card.classes) > 2:
        predictions[[f"probability_{name}" for name in card.classes]] = by_class.T
    tables = {
        "predictions": predictions,
        "exclusions": pd.DataFrame(left_out.items(), columns=_COLUMNS["exclusions"]),
    }
    unseen = predictions[predictions["not_validated"].isna()]
    counts = {name: int((unseen["truth"] == name).sum()) for name in card.classes}
    if all(counts.values()):
        tables["metrics"] = external_metrics(unseen, card.classes)
        # For these people's own shares, or it would only show that the stated ones differ.
        own = model.probabilities(unseen[scores].to_numpy(), counts)[:, 0]
        positive = (unseen["truth"] == card.classes[0]).to_numpy()
        tables["calibration"] = reliability(own, positive, len(unseen))
    tables["models"] = _about(
        card,
        prevalence=", ".join(f"{name} {share:.3g}" for name, share in shares.items()),
        scored=len(scored),
        not_scored=len(left_out),
        validated=len(unseen) if "metrics" in tables else 0,
        notes=" ".join(_notes(model, data, predictions, counts)) or None,
    )
    return tables


def _about(card: Card, **more: Any) -> pd.DataFrame:
    row = {
        "trained_on": _counted(card.counts),
        "held_out_auc": card.held_out_auc,
        "blocks": "+".join(card.blocks) or None,
        "alzflow": card.alzflow,
    }
    table = pd.DataFrame([row | more]).reindex(columns=_COLUMNS["models"])
    return table.astype({"scored": "Int64", "not_scored": "Int64", "validated": "Int64"})


def _notes(
    model: SavedModel, data: StudyData, predictions: pd.DataFrame, counts: Mapping[str, int]
) -> Iterator[str]:
    if shift := other_release(model.card, data.origins):
        yield shift
    reasons = predictions["not_validated"]
    if seen := reasons.isin(REASONS.values()).sum():
        yield f"{seen} count as people of the training cohort, and are left out of the validation."
    if named := (reasons == REASONS["identifier"]).sum():
        yield (
            f"{named} of them match by identifier alone: if that is a coincidence, "
            "give --unrelated-identifiers."
        )
    if not all(counts.values()):
        yield f"There is no validation, which needs new people of each class ({_counted(counts)})."
    if not model.slopes.any():
        yield "Held-out scores were no better than chance, so each probability is the prevalence."
    covariates = data.tables[COVARIATES]
    for name in model.card.used.get(COVARIATES, ()):
        if name in covariates and covariates[name].isna().all():
            yield f"Nobody has the covariate {name}, so the training mean stands in."


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())
