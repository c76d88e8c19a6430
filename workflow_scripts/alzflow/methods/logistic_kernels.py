"""The compiled loops of `batched_logistic`. Both minimise scikit-learn's objective: the weighted
log loss, plus `ridge` / 2 times the squared coefficients other than the intercept.

The training people come first. `signs` is +1 or -1 for them, and `weights` is 0 for all others.
Each kernel takes the problems from `first` to `last`, and no problem's result depends on another.
Vectors are loaded and stored by their position in the flattened array.

Both stay in one file with their helpers, because numba renews a cache only when that file changes.
"""

from typing import Any

import numpy as np
from numba import njit

from alzflow.methods.lanes import LANES as L
from alzflow.methods.lanes import if_above, load, power_of_two, rounded, spread, store, total

MAX_NEWTON_STEPS = 100
MAX_GRADIENT_STEPS = 1000
# Newton stops after a step that moves nobody's log odds by more. The error left is its square.
SCORE_TOLERANCE = 0.03
# Of the squared gradient, as a share of the loss.
GRADIENT_TOLERANCE = 1e-8
# A step is halved if it raises the loss by more than the error of its logarithm.
LOSS_SLACK = 1.001
# Beyond this margin a probability is as good as certain, and float32 would soon underflow.
MAX_MARGIN = 40

Array = np.ndarray
Lanes = Any
compiled = njit(cache=True, nogil=True, error_model="numpy")
# Without reference counts, which would cost more than the arithmetic.
helper = njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, _nrt=False)  # type: ignore[call-overload]


@njit(inline="always")
def _scratch(rows: int, columns: int) -> Array:
    """numba would compile anew for each constant that it is passed."""
    return _aligned_zeros(np.intp(rows), np.intp(columns))


@compiled
def _aligned_zeros(rows: Any, columns: Any) -> Array:
    """They start on a cache line, so that no vector straddles two."""
    flat = np.zeros(rows * columns + L, np.float32)
    start = -np.intp(flat.ctypes.data // flat.itemsize) % L
    return flat[start : start + rows * columns].reshape((rows, columns))


@helper
def _logistic(margin: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The probability of the other side, its slope, and the log loss, in each lane."""
    size = if_above(margin, 0, margin, 0 - margin)
    exponent = if_above(size, MAX_MARGIN, MAX_MARGIN, size) * -1.4426950408889634
    whole = rounded(exponent)
    f = (exponent - whole) * 0.6931471805599453
    series = 1 + f * (1 + f * (1 / 2 + f * (1 / 6 + f * (1 / 24 + f * (1 / 120 + f * (1 / 720))))))
    e = series * power_of_two(whole)
    likelier = 1 / (1 + e)
    # log(1 + e), by Abramowitz and Stegun's 4.1.43.
    log = 0.99949556 + e * (-0.49190896 + e * (0.28947478 + e * (-0.13606275 + e * 0.03215845)))
    miss = if_above(margin, 0, e * likelier, likelier)
    return miss, e * likelier * likelier, e * log + if_above(margin, 0, 0, size)


@helper
def _score(x: Array, person: int, coef: Array) -> Lanes:
    terms = len(coef)
    score = spread(0)
    for a in range(terms):
        score += load(coef, a * L) * load(x, (person * terms + a) * L)
    return score


@helper
def _derivatives(
    x: Array, people: int, residual: Array, curvature: Array, gradient: Array, hessian: Array
) -> None:
    """Add the people's terms, four at a time, so that each sum is stored a quarter as often."""
    terms = len(gradient)
    row = terms * L
    for i in range(0, people, 4):
        r0, r1 = load(residual, i * L), load(residual, (i + 1) * L)
        r2, r3 = load(residual, (i + 2) * L), load(residual, (i + 3) * L)
        h0, h1 = load(curvature, i * L), load(curvature, (i + 1) * L)
        h2, h3 = load(curvature, (i + 2) * L), load(curvature, (i + 3) * L)
        for a in range(terms):
            at = i * row + a * L
            x0, x1 = load(x, at), load(x, at + row)
            x2, x3 = load(x, at + 2 * row), load(x, at + 3 * row)
            store(gradient, a * L, load(gradient, a * L) + r0 * x0 + r1 * x1 + r2 * x2 + r3 * x3)
            x0, x1, x2, x3 = x0 * h0, x1 * h1, x2 * h2, x3 * h3
            for b in range(a + 1):
                at, cell = i * row + b * L, a * row + b * L
                entry = load(hessian, cell) + x0 * load(x, at) + x1 * load(x, at + row)
                store(
                    hessian, cell, entry + x2 * load(x, at + 2 * row) + x3 * load(x, at + 3 * row)
                )


@helper
def _eliminate(hessian: Array, gradient: Array, ridge: float) -> None:
    """Turn `gradient` into Newton's step. Term 0 is the intercept."""
    terms = len(gradient)
    row = terms * L
    for a in range(terms):
        # No true pivot is below the ridge, but rounding can put a collinear term's there.
        least, pivot = ridge if a else 1e-12, load(hessian, a * row + a * L)
        inverse, own = 1 / if_above(pivot, least, pivot, least), load(gradient, a * L)
        store(gradient, a * L, own * inverse)
        for b in range(a + 1, terms):
            factor = load(hessian, b * row + a * L) * inverse
            store(hessian, a * row + b * L, factor)
            store(gradient, b * L, load(gradient, b * L) - factor * own)
            for c in range(a + 1, b + 1):
                cell = b * row + c * L
                store(hessian, cell, load(hessian, cell) - factor * load(hessian, c * row + a * L))
    for a in range(terms - 1, -1, -1):
        step = load(gradient, a * L)
        for b in range(a + 1, terms):
            step -= load(hessian, a * row + b * L) * load(gradient, b * L)
        store(gradient, a * L, step)


@helper
def _newton(
    x: Array, signs: Array, weights: Array, known: int, ridge: float, coef: Array, work: tuple
) -> None:
    """Damped Newton steps for one voxel in each lane. A lane that has converged stands still."""
    scores, residual, curvature, gradient, step, hessian = work
    terms = len(coef)
    for a in range(terms):
        store(coef, a * L, spread(0))
        store(step, a * L, spread(0))
    for i in range(known):
        store(scores, i * L, spread(0))
    best, moving = spread(np.inf), spread(1)
    for _ in range(MAX_NEWTON_STEPS):
        loss = spread(0)
        for i in range(known):
            miss, slope, own = _logistic(load(scores, i * L) * signs[i])
            store(residual, i * L, miss * (weights[i] * signs[i]))
            store(curvature, i * L, slope * weights[i])
            loss += own * weights[i]
        for a in range(terms):
            penalty, value = spread(ridge if a else 0), load(coef, a * L)
            loss += 0.5 * penalty * value * value
            store(gradient, a * L, 0 - penalty * value)
            for b in range(a + 1):
                store(hessian, (a * terms + b) * L, penalty if a == b else spread(0))
        _derivatives(x, known, residual, curvature, gradient, hessian)
        _eliminate(hessian, gradient, ridge)
        limit = best * LOSS_SLACK
        for a in range(terms):
            half, full = 0.5 * load(step, a * L), load(gradient, a * L)
            store(step, a * L, if_above(loss, limit, half, full))
            change = if_above(moving, 0, if_above(loss, limit, 0 - half, full), 0)
            store(gradient, a * L, change)
            store(coef, a * L, load(coef, a * L) + change)
        largest = spread(0)
        for i in range(known):
            shift = _score(x, i, gradient)
            store(scores, i * L, load(scores, i * L) + shift)
            largest = if_above(shift * shift, largest, shift * shift, largest)
        moving = if_above(largest, SCORE_TOLERANCE**2, 1, if_above(loss, limit, moving, 0))
        best = if_above(loss, limit, best, loss)
        if total(moving) == 0:
            break


@compiled
def voxel_kernel(
    values: Array,
    scans: Array,
    unit: float,
    signs: Array,
    weights: Array,
    ridge: float,
    out: tuple[Array, Array, Array, Array],
    first: int,
    last: int,
) -> None:
    """A problem is a block of LANES voxels. `out` is described in `fit_voxels`."""
    coefficients, hits, probabilities, places = out
    people, terms, width = len(scans), scans.shape[1] + 1, values.shape[1]
    n, known = len(signs), np.count_nonzero(weights)
    x = _scratch(n * terms, L)
    scores, residual, curvature = _scratch(n, L), _scratch(n, L), _scratch(n, L)
    coef, means = _scratch(terms, L), _scratch(terms, L)
    gradient, step = _scratch(terms, L), _scratch(terms, L)
    work = scores, residual, curvature, gradient, step, _scratch(terms * terms, L)
    for i in range(people):
        store(x, i * terms * L, spread(1))
    for start in range(first * L, last * L, L):
        count = min(L, width - start)
        for a in range(1, terms):
            added = spread(0)
            for i in range(people):
                if count == L:
                    store(x, (i * terms + a) * L, load(values, scans[i, a - 1] * width + start))
                else:
                    for lane in range(L):
                        x[i * terms + a, lane] = values[
                            scans[i, a - 1], start + min(lane, count - 1)
                        ]
                if i < known:
                    added += load(x, (i * terms + a) * L)
            mean = added / known
            store(means, a * L, mean * unit)
            for i in range(people):
                store(x, (i * terms + a) * L, (load(x, (i * terms + a) * L) - mean) * unit)
        _newton(x, signs, weights, known, ridge, coef, work)

        negatives, positives = spread(0), spread(0)
        for i in range(people):
            score = load(scores, i * L) if i < known else _score(x, i, coef)
            store(scores, i * L, _logistic(0 - score)[0])
            if i < known and signs[i] > 0:
                positives += if_above(score, 0, 1, 0)
            elif i < known:
                negatives += if_above(score, 0, 0, 1)
        store(hits, start, negatives)
        store(hits, hits.shape[1] + start, positives)
        store(coef, 0, load(coef, 0) - _score(means, 0, coef))
        for a in range(terms):
            store(coefficients, a * coefficients.shape[1] + start, load(coef, a * L))
        for lane in range(count if len(places) else 0):
            place = places[start + lane]
            for i in range(people):
                probabilities[place, i] = scores[i, lane]


@helper
def _combine(x: Array, coef: Array, terms: int, people: int, into: Array) -> None:
    """Sum the rows of `x`, times `coef`. Two sums run side by side, as each waits on itself."""
    row = len(into)
    for i in range(0, people, L):
        even, odd = spread(0), spread(0)
        for a in range(0, terms - 1, 2):
            even += coef[a] * load(x, a * row + i)
            odd += coef[a + 1] * load(x, (a + 1) * row + i)
        if terms % 2:
            even += coef[terms - 1] * load(x, (terms - 1) * row + i)
        store(into, i, even + odd)


@helper
def _conjugate_gradients(
    x: Array, terms: int, signs: Array, weights: Array, known: int, ridge: float, work: tuple
) -> None:
    """Polak-Ribière, with the people in the lanes. Term 0 is the intercept."""
    coef, scale, gradient, direction, score, change, residual, curvature = work
    for a in range(terms):
        coef[a] = gradient[a] = direction[a] = 0
    for i in range(0, known, L):
        store(score, i, spread(0))
        store(change, i, spread(0))
    best, size, previous = np.inf, 0.0, np.inf
    for _ in range(MAX_GRADIENT_STEPS):
        losses, loss = spread(0), 0.0
        for i in range(0, known, L):
            sign, weight = load(signs, i), load(weights, i)
            miss, slope, own = _logistic(load(score, i) * sign)
            store(residual, i, miss * weight * sign)
            store(curvature, i, slope * weight)
            losses += own * weight
        for a in range(1, terms):
            loss += 0.5 * ridge * coef[a] ** 2
        loss += total(losses)
        if loss > best * LOSS_SLACK:
            size = -abs(size) / 2
        else:
            best, norm, scaled, overlap, along = loss, 0.0, 0.0, 0.0, 0.0
            for a in range(terms):
                added = spread(0)
                for i in range(0, known, L):
                    added += load(residual, i) * load(x, a * len(score) + i)
                new = total(added) - (ridge * coef[a] if a else 0)
                norm += new * new
                scaled += new * new * scale[a]
                overlap += new * gradient[a] * scale[a]
                along += new * direction[a]
                gradient[a] = new
            if norm <= GRADIENT_TOLERANCE * loss * min(ridge, 1):
                break
            kept = max((scaled - overlap) / previous, 0)
            kept, previous, bend = kept if scaled + kept * along > 0 else 0, scaled, 0.0
            for a in range(terms):
                direction[a] = gradient[a] * scale[a] + kept * direction[a]
                bend += ridge * direction[a] ** 2 if a else 0
            _combine(x, direction, terms, known, change)
            added = spread(0)
            for i in range(0, known, L):
                added += load(curvature, i) * load(change, i) * load(change, i)
            size = (scaled + kept * along) / (bend + total(added))
        for a in range(terms):
            coef[a] += size * direction[a]
        for i in range(0, known, L):
            store(score, i, load(score, i) + size * load(change, i))


@compiled
def group_kernel(
    features: Array,
    members: Array,
    starts: Array,
    signs: Array,
    weights: Array,
    ridge: float,
    out: tuple[Array, Array, Array, Array],
    first: int,
    last: int,
) -> None:
    """A problem is a group of features. `out` is described in `fit_groups`."""
    coefficients, intercepts, hits, probabilities = out
    people, known, most = len(signs), np.count_nonzero(weights), 1
    for group in range(first, last):
        most = max(most, starts[group + 1] - starts[group] + 1)
    x = _scratch(most, people)
    by_term, by_person = _scratch(5, most), _scratch(4, people)
    coef, scale, means, score = by_term[0], by_term[1], by_term[2], by_person[0]
    work = coef, scale, by_term[3], by_term[4], score, by_person[1], by_person[2], by_person[3]
    everyone = spread(0)
    for i in range(0, people, L):
        store(x, i, spread(1))
        everyone += load(weights, i)
    scale[0] = 4 / total(everyone)
    for group in range(first, last):
        start, terms = starts[group], starts[group + 1] - starts[group] + 1
        for a in range(1, terms):
            row, added, squares = members[start + a - 1] * people, spread(0), spread(0)
            for i in range(0, known, L):
                added += load(features, row + i) * load(weights, i)
            means[a] = total(added) / total(everyone)
            for i in range(0, people, L):
                centred = load(features, row + i) - means[a]
                store(x, a * people + i, centred)
                squares += centred * load(weights, i) * centred
            scale[a] = 1 / (total(squares) / 4 + ridge)
        _conjugate_gradients(x, terms, signs, weights, known, ridge, work)

        _combine(x, coef, terms, people, score)
        negatives, positives = spread(0), spread(0)
        for i in range(0, people, L):
            own, sign = load(score, i), load(signs, i)
            store(probabilities, group * people + i, _logistic(0 - own)[0])
            positives += if_above(own, 0, if_above(sign, 0, 1, 0), 0)
            negatives += if_above(own, 0, 0, if_above(0, sign, 1, 0))
        hits[0, group], hits[1, group] = total(negatives), total(positives)
        intercept = float(coef[0])
        for a in range(1, terms):
            coefficients[start + a - 1] = coef[a]
            intercept -= coef[a] * means[a]
        intercepts[group] = intercept
