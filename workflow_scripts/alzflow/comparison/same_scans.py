"""The same scan under two participants, found from what was measured on it.

A copy that was converted, cropped or resampled has other bytes, but nearly the same measures.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from alzflow.evaluation.sites import is_imaging_table

COLUMNS = ["participant", "month", "other_participant", "other_month", "block", "distance"]
# With fewer features than these, two people could agree exactly, or nearly, by chance.
MIN_FEATURES_EQUAL, MIN_FEATURES_NEAR = 8, 30
# The root mean square difference of two scans, in the cohort's standard deviations.
NEAR, EQUAL = 0.25, 1e-5
# Enough to see past a participant's own other visits.
_NEIGHBOURS = 25
# These hold near copies of a few statistics, so they are no fingerprint unless equal.
_REDUNDANT = ("radiomics", "texture")


def searchable(block: str, table: pd.DataFrame) -> bool:
    return is_imaging_table(block) and _varying(table).shape[1] >= MIN_FEATURES_EQUAL


def same_scans(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each pair of visits once. `tables` are searchable blocks, by participant and month."""
    pairs = [pair for block, table in tables.items() for pair in _close_pairs(block, table)]
    found = pd.DataFrame(pairs, columns=COLUMNS).sort_values([*COLUMNS[:4], "distance"])
    return found.drop_duplicates(COLUMNS[:4])


def _varying(table: pd.DataFrame) -> pd.DataFrame:
    """The features that most visits have, and that are measures and not codes."""
    measured = table.dropna(how="all")
    return measured.loc[:, (measured.notna().mean() > 0.5) & (measured.nunique() > 2)]


def _close_pairs(block: str, table: pd.DataFrame) -> Iterator[tuple]:
    features = _varying(table)
    width = features.shape[1]
    # Two visits are compared on the features that both have, which must be half or more.
    features = features[features.notna().mean(axis=1) >= 0.75]
    if len(features) < 2:
        return
    points = ((features - features.mean()) / features.std()).to_numpy() / np.sqrt(width)
    limit = NEAR if width >= MIN_FEATURES_NEAR and block not in _REDUNDANT else EQUAL
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(points) - 1), metric="nan_euclidean")
    distances, neighbours = search.fit(points).kneighbors()
    for row, rank in np.argwhere(distances < limit):
        one, other = sorted(features.index[[row, neighbours[row, rank]]])
        if one[0] != other[0]:
            yield *one, *other, block, round(float(distances[row, rank]), 3)
