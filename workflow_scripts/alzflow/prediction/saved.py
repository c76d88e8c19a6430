"""A model as it is saved: its card, and arrays of plain numbers."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from scipy.special import softmax

from alzflow.errors import InputError
from alzflow.prediction.card import Card, arrays_file, damaged
from alzflow.prediction.primitives import PRIMITIVES, Step

_OWN_ARRAYS = ("slopes", "intercepts", "marks")


@dataclass(frozen=True)
class SavedModel:
    """Were all classes equally common, their probabilities would be `softmax(scores @ slopes +
    intercepts)`. `marks` recognise the training cohort: see `prediction.marks`."""

    card: Card
    steps: list[Step]
    slopes: np.ndarray
    intercepts: np.ndarray
    marks: np.ndarray

    def probabilities(self, scores: np.ndarray, prevalence: Mapping[str, float]) -> np.ndarray:
        """People by `card.classes`."""
        prior = np.log([prevalence[name] for name in self.card.classes])
        return softmax(scores @ self.slopes + self.intercepts + prior, axis=1)

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in _OWN_ARRAYS}
        for number, step in enumerate(self.steps):
            own = {"inputs": step.inputs, **step.arrays}
            arrays |= {f"{number}.{name}": array for name, array in own.items()}
        packed = io.BytesIO()
        np.savez_compressed(packed, allow_pickle=False, **arrays)
        card = replace(self.card, steps=[step.primitive for step in self.steps])
        card.save(path, packed.getvalue())

    @classmethod
    def load(cls, path: Path) -> Self:
        card = Card.load(path)
        if unknown := sorted(set(card.steps) - PRIMITIVES.keys()):
            raise InputError(
                f"The model {path} has a step, {unknown[0]}, of a newer alzflow. Upgrade alzflow."
            )
        try:
            with np.load(arrays_file(path), allow_pickle=False) as stored:
                steps = [_step(stored, *numbered) for numbered in enumerate(card.steps)]
                return cls(card, steps, *(stored[name] for name in _OWN_ARRAYS))
        except (BadZipFile, EOFError, KeyError, ValueError):
            raise damaged(path) from None


def _step(stored: Mapping[str, np.ndarray], number: int, primitive: str) -> Step:
    start = f"{number}."
    arrays = {key.removeprefix(start): stored[key] for key in stored if key.startswith(start)}
    return Step(primitive, arrays.pop("inputs"), arrays)
