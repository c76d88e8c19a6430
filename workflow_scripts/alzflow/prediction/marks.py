"""Hashes by which a model recognises its training cohort in another study.

Saved models hold them, so what goes into each kind of mark may never change.
"""

import hashlib
import re
from collections.abc import Iterator

import numpy as np

from alzflow.papers.sample import ROW, VOXEL_BLOCKS
from alzflow.prediction.card import Card
from alzflow.prediction.study_data import StudyData

# From the surest to the least sure.
REASONS = {
    "adni": "the same ADNI participant is in the training cohort",
    "scan": "the same scan is in the training cohort",
    "values": "someone in the training cohort has the very same measurements",
    "identifier": "the same identifier is in the training cohort",
}
_PTID = re.compile(r"(?:adni)?[0-9]{3}s([0-9]{4,5})(?:x[0-9a-f]+)?")
# With fewer, two people could have the same row by chance.
_DISTINCT_VALUES, _GENOTYPES = 8, 100


def training_marks(data: StudyData, card: Card) -> np.ndarray:
    """Of the whole cohort. Sorted, so that a person's marks cannot be told to belong together."""
    return np.unique(np.array([mark for _, _, mark in _marks(data, card)], np.uint64))


def in_training(
    data: StudyData, card: Card, trained: np.ndarray, unrelated_identifiers: bool
) -> dict[str, str]:
    """By participant, why they count as one of the training cohort."""
    known = set(trained.tolist())
    kinds = [kind for kind in REASONS if not (unrelated_identifiers and kind == "identifier")]
    hits = {(name, kind) for name, kind, mark in _marks(data, card) if mark in known}
    return {name: REASONS[kind] for kind in kinds[::-1] for name, hit in hits if hit == kind}


def _marks(data: StudyData, card: Card) -> Iterator[tuple[str, str, int]]:
    for name, kind, content in _traits(data, card):
        digest = hashlib.sha256(kind.encode() + b"\0" + content).digest()
        yield name, kind, int.from_bytes(digest[:8], "big")


def _traits(data: StudyData, card: Card) -> Iterator[tuple[str, str, bytes]]:
    for name in data.histories:
        yield from ((name, kind, text.encode()) for kind, text in _identifiers(name, data))
        yield from ((name, "scan", scan.encode()) for scan in data.scans.get(name, ()))
    for block in card.blocks:
        if block in VOXEL_BLOCKS:
            every = np.arange(data.voxel_count(block))
            read = data.reader(block, [0])
            for name, row in data.tables[block][ROW].dropna().items():
                yield name, "scan", read(int(row), every).astype("<f4").tobytes()
            continue
        features = [feature for own, feature in card.columns if own == block]
        table = data.tables[block].reindex(columns=features)
        # Single precision forgives the digits that are lost when a table is saved again.
        for name, values in zip(table.index, table.to_numpy("<f4") + 0, strict=True):
            known = values[~np.isnan(values)]
            if len(set(known)) >= _DISTINCT_VALUES or (block == "snp" and len(known) >= _GENOTYPES):
                yield name, "values", known.astype("<f4").tobytes()


def _identifiers(name: str, data: StudyData) -> Iterator[tuple[str, str]]:
    """002_S_0295, sub-ADNI002S0295 and the RID 295 are one person."""
    plain = re.sub(r"^sub-|[\W_]", "", name.casefold()) or name
    ptid = _PTID.fullmatch(plain)
    short = (ptid[1] if ptid else plain).lstrip("0")
    yield "identifier", short
    # Every simulated download numbers its people alike.
    if (ptid or data.adni) and not data.simulated:
        yield "adni", short
