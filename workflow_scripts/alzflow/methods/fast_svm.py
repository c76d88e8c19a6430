"""An SVM for searches, which refits quickly as its kernel or its C changes."""

from itertools import combinations

import numpy as np

from alzflow.methods import smo

# A perfect score is common in a small sample, so the hinge loss breaks ties.
HINGE_WEIGHT = 1e-7


class FastSvm:
    """Decides as scikit-learn's `SVC(kernel="precomputed", break_ties=True)` does.

    `labels` are 0, 1, ... for everyone in the kernel, and only the people marked in `train` are
    learned from. With `balanced`, classes weigh the same in fits and in scores.
    """

    def __init__(
        self,
        labels: np.ndarray,
        train: np.ndarray | None = None,
        balanced: bool = True,
        tolerance: float = 1e-3,
    ) -> None:
        self.labels = labels.astype(np.int64)
        self.balanced = balanced
        self.tolerance = tolerance
        self.n_classes = int(labels.max()) + 1
        everyone = np.ones(len(labels), bool)
        train = everyone if train is None else train
        self.weights = self._weights(train)
        held_out = self._weights(everyone if train.all() else ~train)
        self._shares = held_out / held_out.sum()
        pairs = combinations(range(self.n_classes), 2)
        self._signs = np.array([(labels == a) * 1.0 - (labels == b) for a, b in pairs])
        self._c = 1.0
        self.dual = np.zeros_like(self._signs)

    def decisions(self, kernel: np.ndarray, c: float) -> np.ndarray:
        """Fit, and return a row per pair of classes, positive for the first of the pair."""
        return smo.pair_decisions(kernel, self._signs, self._bounds(c), self.dual, self.tolerance)

    def held_out_score(self, kernel: np.ndarray, c: float) -> float:
        """Accuracy outside `train` (or on everyone, if nobody is), less a trace of hinge loss."""
        decisions = self.decisions(kernel, c)
        right = smo.elect(decisions, self.n_classes) == self.labels
        hinge = np.maximum(np.abs(self._signs) - self._signs * decisions, 0).sum(axis=0)
        return float(self._shares @ (right - HINGE_WEIGHT * hinge))

    def leave_one_out_score(self, kernel: np.ndarray, c: float, to_beat: float = -1.0) -> float:
        """Leave-one-out accuracy within `train`. Stops early once it cannot exceed `to_beat`."""
        total = self.weights.sum()
        loss = smo.leave_one_out_loss(
            kernel,
            self._signs,
            self._bounds(c),
            self.dual,
            self.tolerance,
            self.labels,
            self.weights,
            (1 - to_beat) * total,
        )
        return float(1 - loss / total)

    @property
    def saturated(self) -> bool:
        """Whether everyone in some pair is at their bound in the last fit.

        A wide range of intercepts is then optimal. This solver takes its middle, but rounding
        can leave `SVC` at one end of it, where it gives everybody the same class.
        """
        room = np.abs(self._signs) * self.weights - np.abs(self.dual) / self._c
        return bool((room < 1e-9).all(axis=1).any())

    def _weights(self, people: np.ndarray) -> np.ndarray:
        if not self.balanced:
            return people * 1.0
        counts = np.bincount(self.labels[people], minlength=self.n_classes)
        return people * people.sum() / (self.n_classes * np.maximum(counts, 1))[self.labels]

    def _bounds(self, c: float) -> np.ndarray:
        """Each person's C. The last solution is scaled to fit them, as the next starting point."""
        self.dual *= c / self._c
        self._c = c
        return c * self.weights
