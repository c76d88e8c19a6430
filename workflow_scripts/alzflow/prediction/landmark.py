"""Who can be seen as huang2017 saw its people. Light enough for the Snakefile to import."""

from collections.abc import Sequence

from alzflow.cohort.index import Visit
from alzflow.papers.huang2017.people import misses_landmark, names_an_outcome
from alzflow.prediction.card import Card


def unlike_training(card: Card, visits: Sequence[Visit]) -> str | None:
    """Why someone's scans over time cannot be scored, if they cannot. No diagnosis is consulted."""
    if not card.months:
        return None
    landmark = card.settings["landmark_month"]
    seen = [visit for visit in visits if visit.month <= landmark]
    # A model of single visits, as from a sheet whose diagnoses are MCIc and MCIs, has no landmark.
    if card.months[-1] and names_an_outcome(card.task) and misses_landmark(visits, landmark):
        return f"no visit at the landmark, month {landmark}"
    if len({visit.field_strength for visit in seen} - {None}) > 1:
        return f"scanned at more than one field strength by month {landmark}"
    return None
