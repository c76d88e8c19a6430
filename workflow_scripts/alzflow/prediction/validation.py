"""An external validation: how a fixed model does in people whom it never saw."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from alzflow.cohort.index import UNDIAGNOSED
from alzflow.evaluation.intervals import QUANTILE
from alzflow.evaluation.metrics import METRICS, confusion, fold_metrics, score_columns
from alzflow.evaluation.scoring import score
from alzflow.papers.registry import PAPERS
from alzflow.papers.selection import select
from alzflow.prediction.card import Card
from alzflow.prediction.study_data import StudyData

RESAMPLES = 1000


def true_classes(
    card: Card, settings: Mapping[str, Any], data: StudyData
) -> tuple[dict[str, str], dict[str, str]]:
    """By participant: the class, by the rules that the model was fitted under, or why there is
    none. `settings` are the paper's in this study."""
    admission = PAPERS[card.paper].admission({**settings, **card.settings}, "nested")
    visits = [visit for history in data.histories.values() for visit in history]
    chosen = select(card.task, visits, {}, (), admission)
    others = {
        name: "no diagnosis" if history[0].diagnosis == UNDIAGNOSED else "in no class of the task"
        for name, history in data.histories.items()
        if name not in chosen.labels
    }
    return chosen.labels, others | chosen.left_out


def external_metrics(predictions: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """The interval is a bootstrap's within each class, widened to contain Wilson's: resampling
    people who were all classed rightly shows no doubt. Every class must occur."""
    table = score(predictions.assign(repeat=1, fold=1), classes)
    truth, predicted = (
        pd.Index(classes).get_indexer(predictions[c]) for c in ("truth", "predicted")
    )
    scores = predictions[list(score_columns(classes).values())].to_numpy(float)
    members = [np.flatnonzero(truth == number) for number in range(len(classes))]
    random, resampled = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        rows = np.concatenate([random.choice(own, len(own)) for own in members])
        counts = confusion(truth[rows], predicted[rows], len(classes))
        resampled.append(fold_metrics(counts, truth[rows], scores[rows]))
    low, high = pd.DataFrame(resampled)[list(METRICS)].quantile([1 - QUANTILE, QUANTILE]).to_numpy()
    return table.assign(
        ci_low=np.fmin(table["ci_low"], low), ci_high=np.fmax(table["ci_high"], high)
    )
