"""One saved model's scores for a study's people."""

import numpy as np
import pandas as pd

from alzflow.evaluation.metrics import score_columns
from alzflow.papers.registry import PAPERS
from alzflow.prediction.card import COVARIATES, Card
from alzflow.prediction.checks import with_indicators
from alzflow.prediction.landmark import unlike_training
from alzflow.prediction.primitives import evaluate
from alzflow.prediction.saved import SavedModel
from alzflow.prediction.study_data import StudyData


def score_people(model: SavedModel, data: StudyData) -> tuple[pd.DataFrame, dict[str, str]]:
    """By participant: the scores, `predicted`, and how many of the inputs were `imputed`. And
    why each of the others has none."""
    card = model.card
    tables = {block: _table(card, block, data) for block in card.used}
    left_out = _left_out(card, tables, data)
    people = data.baselines.index.difference(list(left_out))
    inputs = np.full((len(people), len(card.columns)), np.nan)
    gaps = np.zeros(len(people), int)
    for block, table in tables.items():
        own = table.loc[people]
        places = [at for at, (name, feature) in enumerate(card.columns) if name == block]
        inputs[:, places] = own.reindex(columns=[card.columns[at][1] for at in places])
        gaps += own.isna().sum(axis=1).to_numpy(int)
    readers = {block: data.reader(block, card.months) for block in card.grids}
    scores = evaluate(model.steps, inputs, readers)
    best = scores[:, 0] <= 0 if len(card.classes) == 2 else scores.argmax(axis=1)
    scored = pd.DataFrame(scores, people, list(score_columns(card.classes).values()))
    return scored.assign(predicted=np.array(card.classes)[best.astype(int)], imputed=gaps), left_out


def _table(card: Card, block: str, data: StudyData) -> pd.DataFrame:
    features = dict(with_indicators(data.features[block], card.used[block]))
    if block == COVARIATES and card.sites:
        # People of no known site need not be of the same one, unless no site was ever known.
        places = {site: at for at, site in enumerate(card.sites) if site or len(card.sites) == 1}
        features["site"] = list(map(places.get, data.sites))
    wanted = {name: features[name] for name in card.used[block]}
    return pd.DataFrame(wanted, data.baselines.index, dtype=float)


def _left_out(card: Card, tables: dict[str, pd.DataFrame], data: StudyData) -> dict[str, str]:
    def having(table: pd.DataFrame) -> set[str]:
        return set(table.dropna(how="all").index)

    needed = card.blocks if PAPERS[card.paper].complete_cases else []
    measured = {block: having(data.tables[block]) for block in needed}
    informed = set().union(*(having(tables[block]) for block in card.blocks))
    placed = having(tables[COVARIATES][["site"]]) if card.sites else data.histories.keys()
    reasons = {}
    for name, visits in data.histories.items():
        if visits[0].month:
            reasons[name] = "no baseline visit"
        elif reason := unlike_training(card, visits):
            reasons[name] = reason
        elif lacking := [block for block in needed if name not in measured[block]]:
            reasons[name] = f"no baseline values of {', '.join(lacking)}"
        elif card.blocks and name not in informed:
            reasons[name] = "no baseline value of any feature that the model uses"
        elif name not in placed:
            reasons[name] = "ComBat has no correction: the site is unknown, or was not in this task"
    return reasons
