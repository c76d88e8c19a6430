"""An SVM for searches, which refits quickly as its kernel or its C changes."""

from collections.abc import Sequence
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
        self.shares = held_out / held_out.sum()
        pairs = combinations(range(self.n_classes), 2)
        self.signs = np.array([(labels == a) * 1.0 - (labels == b) for a, b in pairs])
        self._c = 1.0
        self.dual = np.zeros_like(self.signs)

    def decisions(self, kernel: np.ndarray, c: float) -> np.ndarray:
        """Fit, and return a row per pair of classes, positive for the first of the pair."""
        return smo.pair_decisions(kernel, self.signs, self._bounds(c), self.dual, self.tolerance)

    def held_out_score(self, kernel: np.ndarray, c: float) -> float:
        """Accuracy outside `train` (or on everyone, if nobody is), less a trace of hinge loss."""
        decisions = self.decisions(kernel, c)
        accuracy, hinge = smo.accuracy_and_hinge(decisions, self.signs, self.labels, self.shares)
        return accuracy - HINGE_WEIGHT * hinge

    def grid_scores(
        self, kernels: np.ndarray, cs: Sequence[float]
    ) -> tuple[np.ndarray, np.ndarray]:
        """`held_out_score` and `saturated` for a stack of kernels (rows) and each C, at once."""
        accuracy, hinge, saturated = FoldedSvm([self]).scores(kernels, cs)[:, :, 0]
        return accuracy - HINGE_WEIGHT * hinge, saturated > 0

    def leave_one_out_score(self, kernel: np.ndarray, c: float, to_beat: float = -1.0) -> float:
        """Leave-one-out accuracy within `train`. Stops early once it cannot exceed `to_beat`."""
        decisions = self.decisions(kernel, c)
        # Leaving a person out never helps them, and changes nothing unless they support the fit.
        wrong = smo.elect(decisions, self.n_classes) != self.labels
        support = np.abs(self.dual).sum(axis=0) * ~wrong
        in_doubt = np.argsort(-support)[: np.count_nonzero(support)]
        total, loss = self.weights.sum(), self.weights[wrong].sum()
        fit = kernel, self.signs, c * self.weights, self.dual, decisions, self.tolerance
        loss += smo.leave_one_out_loss(
            *fit, self.labels, self.n_classes, self.weights, in_doubt, (1 - to_beat) * total - loss
        )
        return float(1 - loss / total)

    @property
    def saturated(self) -> bool:
        """Whether everyone in some pair is at their bound in the last fit.

        A wide range of intercepts is then optimal. This solver takes its middle, but rounding
        can leave `SVC` at one end of it, where it gives everybody the same class.
        """
        return any(map(smo.all_at_bounds, self.dual, self._c * self.weights * self.signs))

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


class FoldedSvm:
    """The folds of one cross-validation, to score many kernels in a single compiled call."""

    def __init__(self, folds: Sequence[FastSvm]) -> None:
        self._first = folds[0]
        self._weights = np.array([fold.weights for fold in folds])
        self._shares = np.array([fold.shares for fold in folds])

    def scores(self, kernels: np.ndarray, cs: Sequence[float]) -> np.ndarray:
        """Held-out accuracy, hinge loss and saturation, each by kernel, fold and C."""
        first = self._first
        if kernels.shape[1:] != (len(first.labels),) * 2:
            raise ValueError("Each kernel needs a row and a column for every label.")
        return smo.score_grid(
            np.ascontiguousarray(kernels, float),
            first.signs,
            first.labels,
            self._weights,
            self._shares,
            np.array(cs, float),
            first.tolerance,
        )
