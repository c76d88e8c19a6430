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
# A coefficient within this share of its bound is there but for rounding.
AT_BOUND = 1e-11
FULL_STEPS = 5
PART_STEPS = 12
MAX_ROUNDS = 100_000

# Without the check for division by zero, the loops can be vectorised.
compiled = njit(cache=True, error_model="numpy")


@compiled
def _iterate(
    kernel: np.ndarray,
    limits: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
    steps: int,
) -> tuple[float, float, np.ndarray]:
    """Take at most `steps` steps, updating `dual` and `residual` (signs - kernel @ dual).

    Each coefficient lies between zero and its entry of `limits`. Returns the largest residual
    whose coefficient can rise, the smallest whose coefficient can fall, and who lies between.
    """
    n = len(dual)
    low, high, diagonal, gain = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    # Added to a residual, these rule out the coefficients at a bound without a branch.
    cannot_rise, cannot_fall = np.empty(n), np.empty(n)

    def mark(k: int) -> None:
        slack = AT_BOUND * abs(limits[k])
        cannot_rise[k] = 0.0 if dual[k] < high[k] - slack else -np.inf
        cannot_fall[k] = 0.0 if dual[k] > low[k] + slack else np.inf

    for k in range(n):
        low[k], high[k], diagonal[k] = min(limits[k], 0.0), max(limits[k], 0.0), kernel[k, k]
        mark(k)
    while True:
        i, top, bottom = 0, -np.inf, np.inf
        for k in range(n):
            if residual[k] + cannot_rise[k] > top:
                i, top = k, residual[k]
            bottom = min(bottom, residual[k] + cannot_fall[k])
        if top - bottom < tolerance or steps == 0:
            between = (residual + cannot_rise >= bottom) | (residual + cannot_fall <= top)
            return top, bottom, between
        steps -= 1
        row_i, own = kernel[i], diagonal[i]
        for k in range(n):
            gap = max(top - residual[k] - cannot_fall[k], 0.0)
            gain[k] = gap * gap / max(own + diagonal[k] - 2 * row_i[k], MIN_CURVATURE)
        j, most = 0, 0.0
        for k in range(n):
            if gain[k] > most:
                j, most = k, gain[k]
        row_j = kernel[j]
        curvature = max(own + diagonal[j] - 2 * row_i[j], MIN_CURVATURE)
        step = min((top - residual[j]) / curvature, high[i] - dual[i], dual[j] - low[j])
        dual[i] += step
        dual[j] -= step
        mark(i)
        mark(j)
        for k in range(n):
            residual[k] -= step * (row_i[k] - row_j[k])


@compiled
def _solve(
    kernel: np.ndarray,
    limits: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
) -> float:
    """Iterate to the optimum, and return the intercept."""
    for _ in range(MAX_ROUNDS):
        top, bottom, between = _iterate(kernel, limits, dual, residual, tolerance, FULL_STEPS)
        if top - bottom < tolerance:
            break
        # Most coefficients settle early, so the long tail of steps runs on the others alone.
        active = np.flatnonzero(between)
        part, moved = np.empty((len(active), len(active))), dual[active]
        for a in range(len(active)):
            for b in range(len(active)):
                part[a, b] = kernel[active[a], active[b]]
        _iterate(part, limits[active], moved, residual[active], tolerance, PART_STEPS * len(active))
        for a, person in enumerate(active):
            _shift(residual, kernel[person], moved[a] - dual[person])
            dual[person] = moved[a]
    if np.isinf(top) or np.isinf(bottom):
        return np.sign(limits.sum())  # only one class is left, and it always wins
    return (top + bottom) / 2


@compiled
def _shift(residual: np.ndarray, row: np.ndarray, change: float) -> None:
    """Keep the residuals in step with a change of the coefficient whose kernel row this is."""
    if change != 0:
        for k in range(len(residual)):
            residual[k] -= change * row[k]


@compiled
def pair_decisions(
    kernel: np.ndarray, signs: np.ndarray, bounds: np.ndarray, dual: np.ndarray, tolerance: float
) -> np.ndarray:
    """Fit every pair from `dual`, which is updated. Return everyone's decision values."""
    decisions = np.empty_like(dual)
    for pair in range(len(signs)):
        residual = signs[pair].copy()
        for person in range(len(residual)):
            _shift(residual, kernel[person], dual[pair, person])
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
    # The coefficients must still sum to zero, so the other class gives up as much.
    for other in range(len(dual)):
        if dual[other] * dual[person] < 0:
            step = dual[person] if abs(dual[person]) <= abs(dual[other]) else -dual[other]
            dual[person] -= step
            dual[other] += step
            _shift(residual, kernel[person], -step)
            _shift(residual, kernel[other], step)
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
