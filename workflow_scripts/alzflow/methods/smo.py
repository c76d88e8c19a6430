"""The SVM solver behind every search: sequential minimal optimisation on a given kernel.

It solves libsvm's problem to libsvm's stopping rule, but is vectorised, starts from any earlier
solution and has no cost per call to speak of. Classes are told apart one against one: `signs`
has a row per pair of classes, of +1, -1, or 0 for a person outside the pair. `dual` holds the
signed coefficients, and `bounds` each person's C, which is 0 for anyone held out.

All compiled code that calls the solver stays in this file, because numba renews a function's
cache only when the function's own file changes. Loops are spelt out, since array expressions take
several times as long to compile.
"""

import numpy as np
from numba import njit

MIN_CURVATURE = 1e-12
# A coefficient within this share of its bound is there but for rounding.
AT_BOUND = 1e-11
# A small fit ends within its first steps, and is spared the cost of setting people aside.
FIRST_STEPS = 200
FULL_STEPS = 10
PART_STEPS = 12
MAX_ROUNDS = 100_000
# The low bits of a sort key hold a person's number. No kernel of more people fits in memory.
PERSON_BITS = 2**18 - 1
MAGNITUDE_BITS = 2**63 - 1

# Without the check for division by zero, the loops can be vectorised.
compiled = njit(cache=True, error_model="numpy")


@compiled
def _key(value: float, person: int) -> int:
    """An integer that sorts as `value` does: a maximum is vectorised, and an argmax is not."""
    bits = int(np.float64(value).view(np.int64))
    return (bits ^ (bits >> 63 & MAGNITUDE_BITS)) & ~PERSON_BITS | person


@compiled
def _iterate(
    kernel: np.ndarray,
    limits: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
    steps: int,
) -> tuple[float, float]:
    """Take at most `steps` steps, updating `dual` and `residual` (signs - kernel @ dual).

    Each coefficient lies between zero and its entry of `limits`. Returns the largest residual
    whose coefficient can rise, and the smallest whose coefficient can fall.
    """
    n = len(dual)
    # Added to a residual, these rule out the coefficients at a bound without a branch.
    cannot_rise, cannot_fall, diagonal = np.empty(n), np.empty(n), np.empty(n)
    for k in range(n):
        cannot_rise[k], cannot_fall[k] = _barriers(dual[k], limits[k])
        diagonal[k] = kernel[k, k]
    i, j, step, room = 0, 0, 0.0, 0.0
    while True:
        highest, lowest = -MAGNITUDE_BITS, MAGNITUDE_BITS
        for k in range(n):
            value = residual[k] - step * (kernel[i, k] - kernel[j, k])
            residual[k] = value
            highest = max(highest, _key(value + cannot_rise[k], k))
            lowest = min(lowest, _key(value + cannot_fall[k], k))
        i, j = highest & PERSON_BITS, lowest & PERSON_BITS
        top, bottom = residual[i] + cannot_rise[i], residual[j] + cannot_fall[j]
        if not top - bottom >= tolerance or steps == 0:
            return top, bottom
        steps -= 1
        own, best = diagonal[i], 0
        # While steps end at a bound, the worst pair does as well as a search by curvature.
        if step < room:
            for k in range(n):
                gap = max(top - residual[k] - cannot_fall[k], 0.0)
                gain = gap * gap / max(own + diagonal[k] - 2 * kernel[i, k], MIN_CURVATURE)
                best = max(best, _key(gain, k))
            j = best & PERSON_BITS
        curvature = max(own + diagonal[j] - 2 * kernel[i, j], MIN_CURVATURE)
        room = min(max(limits[i], 0.0) - dual[i], dual[j] - min(limits[j], 0.0))
        step = min((top - residual[j]) / curvature, room)
        dual[i] += step
        dual[j] -= step
        cannot_rise[i], cannot_fall[i] = _barriers(dual[i], limits[i])
        cannot_rise[j], cannot_fall[j] = _barriers(dual[j], limits[j])


@compiled
def _barriers(coefficient: float, limit: float) -> tuple[float, float]:
    slack = AT_BOUND * abs(limit)
    can_rise = coefficient < max(limit, 0.0) - slack
    can_fall = coefficient > min(limit, 0.0) + slack
    return 0.0 if can_rise else -np.inf, 0.0 if can_fall else np.inf


@compiled
def _solve(
    kernel: np.ndarray,
    limits: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
) -> float:
    """Iterate to the optimum, and return the intercept."""
    for round_ in range(MAX_ROUNDS):
        steps = FULL_STEPS if round_ else FIRST_STEPS
        top, bottom = _iterate(kernel, limits, dual, residual, tolerance, steps)
        if not top - bottom >= tolerance:
            break
        # Most coefficients settle early, so the long tail of steps runs on the others alone.
        active, count = np.empty(len(dual), np.int64), 0
        for k in range(len(dual)):
            cannot_rise, cannot_fall = _barriers(dual[k], limits[k])
            active[count] = k
            count += residual[k] + cannot_rise >= bottom or residual[k] + cannot_fall <= top
        part, kept = np.empty((count, count)), np.empty((3, count))
        for a in range(count):
            k = active[a]
            kept[0, a], kept[1, a], kept[2, a] = limits[k], dual[k], residual[k]
            for b in range(count):
                part[a, b] = kernel[k, active[b]]
        _iterate(part, kept[0], kept[1], kept[2], tolerance, PART_STEPS * count)
        for a in range(count):
            k = active[a]
            _shift(residual, kernel[k], kept[1, a] - dual[k])
            dual[k] = kept[1, a]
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
        residual, limits = signs[pair].copy(), np.empty(len(bounds))
        for k in range(len(residual)):
            _shift(residual, kernel[k], dual[pair, k])
            limits[k] = signs[pair, k] * bounds[k]
        intercept = _solve(kernel, limits, dual[pair], residual, tolerance)
        for k in range(len(residual)):
            decisions[pair, k] = signs[pair, k] - residual[k] + intercept
    return decisions


@compiled
def elect(decisions: np.ndarray, n_classes: int) -> np.ndarray:
    """The class with most votes, ties going to the most confident, as with SVC's `break_ties`."""
    winners = np.empty(decisions.shape[1], np.int64)
    if n_classes == 2:
        for person in range(len(winners)):
            winners[person] = decisions[0, person] <= 0
        return winners
    votes, confidence = np.empty(n_classes), np.empty(n_classes)
    for person in range(len(winners)):
        for k in range(n_classes):
            votes[k] = confidence[k] = 0.0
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
def accuracy_and_hinge(
    decisions: np.ndarray, signs: np.ndarray, labels: np.ndarray, shares: np.ndarray
) -> tuple[float, float]:
    """Means over people, who count by their `shares`."""
    winners = elect(decisions, labels.max() + 1)
    accuracy, hinge = 0.0, 0.0
    for person in range(len(labels)):
        accuracy += shares[person] * (winners[person] == labels[person])
        for pair in range(len(signs)):
            sign = signs[pair, person]
            hinge += shares[person] * max(abs(sign) - sign * decisions[pair, person], 0.0)
    return accuracy, hinge


@compiled
def all_at_bounds(dual: np.ndarray, limits: np.ndarray) -> bool:
    """Whether every coefficient of one pair is at its limit, but for rounding."""
    inside = 0
    for k in range(len(dual)):
        inside += abs(dual[k]) < (1 - 1e-9) * abs(limits[k])
    return inside == 0


@compiled
def _start(
    kernel: np.ndarray,
    signs: np.ndarray,
    limits: np.ndarray,
    dual: np.ndarray,
    residual: np.ndarray,
) -> None:
    """Start with everyone at their limit, if that is feasible and better than zero.

    With weighted classes that overlap, it is about half as far from the optimum.
    """
    n, total, size, objective = len(dual), 0.0, 0.0, 0.0
    for k in range(n):
        total, size, residual[k] = total + limits[k], size + abs(limits[k]), signs[k]
    if abs(total) < AT_BOUND / n * size:
        for k in range(n):
            _shift(residual, kernel[k], limits[k])
        for k in range(n):
            objective += limits[k] * (signs[k] + residual[k])
    for k in range(n):
        dual[k], residual[k] = (limits[k], residual[k]) if objective > 0 else (0.0, signs[k])


@compiled
def score_grid(
    kernels: np.ndarray,
    signs: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    cs: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Accuracy, hinge loss and saturation (0 or 1), each by kernel, fold and C.

    A fold is a row of `weights`, which multiply C, and a row of `shares` in its scores. Each C
    starts from the one before, but no kernel or fold depends on another.
    """
    n = len(labels)
    found = np.zeros((3, len(kernels), len(weights), len(cs)))
    decisions = np.empty((len(cs), len(signs), n))
    limits, dual, residual = np.empty(n), np.empty(n), np.empty(n)
    for number in range(len(kernels)):
        for fold in range(len(weights)):
            for pair in range(len(signs)):
                sign = signs[pair]
                for at in range(len(cs)):
                    for k in range(n):
                        limits[k] = cs[at] * weights[fold, k] * sign[k]
                    if at == 0:
                        _start(kernels[number], sign, limits, dual, residual)
                    else:
                        growth = cs[at] / cs[at - 1]
                        for k in range(n):
                            dual[k] *= growth
                            residual[k] = sign[k] - growth * (sign[k] - residual[k])
                    intercept = _solve(kernels[number], limits, dual, residual, tolerance)
                    for k in range(n):
                        decisions[at, pair, k] = sign[k] - residual[k] + intercept
                    if all_at_bounds(dual, limits):
                        found[2, number, fold, at] = 1.0
            for at in range(len(cs)):
                accuracy, hinge = accuracy_and_hinge(decisions[at], signs, labels, shares[fold])
                found[0, number, fold, at], found[1, number, fold, at] = accuracy, hinge
    return found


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
    decisions: np.ndarray,
    tolerance: float,
    labels: np.ndarray,
    n_classes: int,
    costs: np.ndarray,
    in_doubt: np.ndarray,
    give_up_at: float,
) -> float:
    """The summed `costs` of those `in_doubt` who are misclassified when left out of the fit that
    gave `dual` and `decisions`, or at least `give_up_at`."""
    n, loss = len(labels), 0.0
    left_out = np.empty((len(signs), 1))
    limits, start, residual = np.empty(n), np.empty(n), np.empty(n)
    for person in in_doubt:
        if loss >= give_up_at:
            break
        for pair in range(len(signs)):
            left_out[pair, 0] = decisions[pair, person]
            if dual[pair, person] != 0:
                for k in range(n):
                    limits[k], start[k] = signs[pair, k] * bounds[k], dual[pair, k]
                    # This is shifted by the old intercept, which the new one absorbs.
                    residual[k] = signs[pair, k] - decisions[pair, k]
                left_out[pair, 0] = signs[pair, person] + _decision_without(
                    person, kernel, limits, start, residual, tolerance
                )
        if elect(left_out, n_classes)[0] != labels[person]:
            loss += costs[person]
    return loss
