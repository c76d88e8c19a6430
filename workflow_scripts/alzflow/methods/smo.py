"""The SVM solver behind every search: sequential minimal optimisation on a given kernel.

It solves libsvm's problem with libsvm's choice of working pair, but starts from any earlier
solution and has no cost per call to speak of. Classes are told apart one against one: `signs`
has a row per pair of classes, of +1, -1, or 0 for a person outside the pair. `dual` holds the
signed coefficients, and `bounds` each person's C, which is 0 for anyone held out.

All compiled code that calls the solver stays in this file, because numba renews a function's
cache only when the function's own file changes.
"""

import numpy as np
from numba import njit

MIN_CURVATURE = 1e-12
MAX_ITERATIONS = 10_000_000

# Without the check for division by zero, the loops can be vectorised.
compiled = njit(cache=True, error_model="numpy")


@compiled
def _solve(
    kernel: np.ndarray,
    limits: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
) -> float:
    """Update `dual` and `residual` (signs - kernel @ dual) in place, and return the intercept.

    Each coefficient lies between zero and its entry of `limits`.
    """
    n = len(dual)
    low, high = np.minimum(limits, 0.0), np.maximum(limits, 0.0)
    diagonal = np.diag(kernel).copy()
    # Added to a residual, these rule out the coefficients at a bound without a branch.
    cannot_rise = np.where(dual < high, 0.0, -np.inf)
    cannot_fall = np.where(dual > low, 0.0, np.inf)
    gain = np.empty(n)
    top = bottom = 0.0
    for _ in range(MAX_ITERATIONS):
        i, top, bottom = 0, -np.inf, np.inf
        for k in range(n):
            if residual[k] + cannot_rise[k] > top:
                i, top = k, residual[k]
            bottom = min(bottom, residual[k] + cannot_fall[k])
        if top - bottom < tolerance:
            break
        row_i = kernel[i]
        _gains(gain, top, residual, cannot_fall, diagonal, diagonal[i], row_i)
        j, most = 0, 0.0
        for k in range(n):
            if gain[k] > most:
                j, most = k, gain[k]
        row_j = kernel[j]
        curvature = max(diagonal[i] + diagonal[j] - 2 * row_i[j], MIN_CURVATURE)
        room_i, room_j = high[i] - dual[i], dual[j] - low[j]
        step = min((top - residual[j]) / curvature, room_i, room_j)
        dual[i] = high[i] if step == room_i else dual[i] + step
        dual[j] = low[j] if step == room_j else dual[j] - step
        for k in (i, j):
            cannot_rise[k] = 0.0 if dual[k] < high[k] else -np.inf
            cannot_fall[k] = 0.0 if dual[k] > low[k] else np.inf
        for k in range(n):
            residual[k] -= step * (row_i[k] - row_j[k])
    if np.isinf(top) or np.isinf(bottom):
        return np.sign(limits.sum())  # only one class is left, and it always wins
    return (top + bottom) / 2


@compiled
def _gains(
    gain: np.ndarray,
    top: float,
    residual: np.ndarray,
    cannot_fall: np.ndarray,
    diagonal: np.ndarray,
    own: float,
    row: np.ndarray,
) -> None:
    """What the objective would gain from each partner of the most violating coefficient."""
    for k in range(len(gain)):
        gap = max(top - residual[k] - cannot_fall[k], 0.0)
        gain[k] = gap * gap / max(own + diagonal[k] - 2 * row[k], MIN_CURVATURE)


@compiled
def pair_decisions(
    kernel: np.ndarray, signs: np.ndarray, bounds: np.ndarray, dual: np.ndarray, tolerance: float
) -> np.ndarray:
    """Fit every pair from `dual`, which is updated. Return everyone's decision values."""
    decisions = np.empty_like(dual)
    for pair in range(len(signs)):
        residual = signs[pair].copy()
        for person in np.flatnonzero(dual[pair]):
            row, weight = kernel[person], dual[pair, person]
            for k in range(len(residual)):
                residual[k] -= weight * row[k]
        intercept = _solve(kernel, signs[pair] * bounds, dual[pair], residual, tolerance)
        decisions[pair] = signs[pair] - residual + intercept
    return decisions


@compiled
def elect(decisions: np.ndarray, n_classes: int) -> np.ndarray:
    """The class with most votes, ties going to the most confident, as with SVC's `break_ties`."""
    winners = np.empty(decisions.shape[1], np.int64)
    votes, confidence = np.empty(n_classes), np.empty(n_classes)
    for person in range(len(winners)):
        votes[:], confidence[:] = 0.0, 0.0
        pair = 0
        for first in range(n_classes):
            for second in range(first + 1, n_classes):
                decision = decisions[pair, person]
                votes[first if decision > 0 else second] += 1
                confidence[first] += decision
                confidence[second] -= decision
                pair += 1
        best = 0
        for other in range(1, n_classes):
            if (votes[other], confidence[other]) > (votes[best], confidence[best]):
                best = other
        winners[person] = best
    return winners


@compiled
def _decision_without(
    person: int,
    kernel: np.ndarray,
    limits: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
) -> float:
    """Refit one pair without `person`. Return the intercept minus that person's residual."""
    row = kernel[person]
    # The coefficients must still sum to zero, so the other class gives up as much.
    for other in range(len(dual)):
        if dual[other] * dual[person] < 0:
            step = dual[person] if abs(dual[person]) <= abs(dual[other]) else -dual[other]
            dual[person] -= step
            dual[other] += step
            for k in range(len(dual)):
                residual[k] += step * (row[k] - kernel[other, k])
    dual[person] = limits[person] = 0.0
    return _solve(kernel, limits, dual, residual, tolerance) - residual[person]


@compiled
def leave_one_out_loss(
    kernel: np.ndarray,
    signs: np.ndarray,
    bounds: np.ndarray,
    dual: np.ndarray,
    tolerance: float,
    labels: np.ndarray,
    costs: np.ndarray,
    give_up_at: float,
) -> float:
    """The summed `costs` of the people misclassified when left out, or at least `give_up_at`."""
    n_classes = labels.max() + 1
    decisions = pair_decisions(kernel, signs, bounds, dual, tolerance)
    # Leaving a person out never helps them, and changes nothing unless they are a support vector.
    wrong = elect(decisions, n_classes) != labels
    loss = costs[wrong].sum()
    left_out = np.empty((len(signs), 1))
    for person in np.argsort(-np.abs(dual).sum(axis=0)):
        if loss >= give_up_at or not dual[:, person].any():
            break
        if wrong[person]:
            continue
        for pair in range(len(signs)):
            left_out[pair] = decisions[pair, person]
            if dual[pair, person] != 0:
                # This residual is shifted by the old intercept, which the new one absorbs.
                residual = signs[pair] - decisions[pair]
                limits = signs[pair] * bounds
                left_out[pair] = signs[pair, person] + _decision_without(
                    person, kernel, limits, dual[pair].copy(), residual, tolerance
                )
        if elect(left_out, n_classes)[0] != labels[person]:
            loss += costs[person]
    return loss
