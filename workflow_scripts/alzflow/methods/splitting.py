"""The compiled solver of `sparse_solver.SparseProblem`.

Peaceman-Rachford splitting alternates between the objective's three terms, each on its own copy
of the unknowns, and a projection that makes the copies agree. Restarted Halpern averaging speeds
it up, and the duality gap ends it.

Arrays have a row per class. A row of `state` holds the fitted values, then two copies of W.
Plain loops compile in a fraction of the time that array expressions take.
"""

import numpy as np
from numba import njit

MAX_STEPS = 100_000
CHECK_EVERY = 20
# Restart once the residual has fallen to this share, or the run is this share of all steps.
RESTART_AT, LONGEST_RUN = 0.2, 0.2
# Step sizes for standardised features, found by trial. That of the loss is per person.
LOSS_STEP, WEIGHT_STEP = 0.5, 0.6

compiled = njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})


@compiled
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


@compiled
def _add(target: np.ndarray, factor: float, values: np.ndarray) -> None:
    for at in range(len(target)):
        target[at] += factor * values[at]


@compiled
def _column_norms(matrix: np.ndarray) -> np.ndarray:
    norms = np.zeros(matrix.shape[1])
    for k in range(len(matrix)):
        for at in range(len(norms)):
            norms[at] += matrix[k, at] * matrix[k, at]
    for at in range(len(norms)):
        norms[at] = np.sqrt(norms[at])
    return norms


@compiled
def _kept(length: float, cut: float) -> float:
    """The share of a vector that is left when it is shortened by `cut`."""
    return 1 - cut / length if length > cut else 0.0


@compiled
def _proximal(state: np.ndarray, terms: tuple) -> np.ndarray:
    """Each of the three terms' proximal step, on its own part of the state."""
    targets, shares, split, gamma1, gamma2 = terms
    n = len(shares)
    p = (state.shape[1] - n) // 2
    moved = state.copy()
    for k in range(len(moved)):
        _add(moved[k, :n], -1.0, targets[k])
    norms = _column_norms(moved)
    for k in range(len(moved)):
        row = moved[k]
        for i in range(n):
            row[i] = targets[k, i] + row[i] * _kept(norms[i], LOSS_STEP * n * shares[i])
        for modality in (row[n : n + split], row[n + split : n + p]):
            kept = _kept(np.sqrt(_dot(modality, modality)), WEIGHT_STEP * gamma1)
            for j in range(len(modality)):
                modality[j] *= kept
        for j in range(n + p, n + 2 * p):
            row[j] *= _kept(norms[j], WEIGHT_STEP * gamma2)
    return moved


@compiled
def _project(row: np.ndarray, svd: tuple) -> np.ndarray:
    """The nearest row whose copies of W agree, and give its fitted values."""
    left, singular, right = svd
    n, p = left.shape[1], right.shape[1]
    stiffness = 2 * LOSS_STEP * n / WEIGHT_STEP
    nearest = np.zeros(len(row))
    fitted, first, second = nearest[:n], nearest[n : n + p], nearest[n + p :]
    _add(second, 0.5, row[n : n + p])
    _add(second, 0.5, row[n + p :])
    for r in range(len(singular)):
        along, s = _dot(right[r], second), singular[r]
        agreed = (stiffness * along + s * _dot(left[r], row[:n])) / (stiffness + s * s)
        _add(fitted, s * agreed, left[r])
        _add(first, agreed - along, right[r])
    intercept = row[:n].sum() / n
    for i in range(n):
        fitted[i] += intercept
    for j in range(p):
        first[j] = second[j] = first[j] + second[j]
    return nearest


@compiled
def _gap(
    features: np.ndarray,
    terms: tuple,
    state: np.ndarray,
    moved: np.ndarray,
    weights: np.ndarray,
    intercept: np.ndarray,
) -> float:
    """Fill in `weights` and `intercept`, and bound their objective's relative excess.

    What the proximal step took off is a dual solution, once it is scaled to be feasible.
    """
    targets, shares, split, gamma1, gamma2 = terms
    n, p = features.shape
    residuals, duals = np.zeros(targets.shape), np.zeros(targets.shape)
    slopes = np.zeros(weights.shape)
    objective, bound, excess = 0.0, 0.0, 1.0
    for k in range(len(targets)):
        for j in range(p):
            weights[k, j] = moved[k, n + p + j] if moved[k, n + j] != 0 else 0.0
            slopes[k, j] = (state[k, n + j] - moved[k, n + j]) / WEIGHT_STEP
        intercept[k] = moved[k, :n].sum() / n
        centre = state[k, :n].sum() / n - intercept[k]
        for i in range(n):
            duals[k, i] = (state[k, i] - moved[k, i] - centre) / (LOSS_STEP * n)
            residuals[k, i] = _dot(features[i], weights[k]) + intercept[k] - targets[k, i]
            _add(slopes[k], duals[k, i], features[i])
        bound -= _dot(duals[k], targets[k])
        for modality in (weights[k, :split], weights[k, split:]):
            objective += gamma1 * np.sqrt(_dot(modality, modality))
    objective += _dot(shares, _column_norms(residuals)) + gamma2 * _column_norms(weights).sum()
    for i, norm in enumerate(_column_norms(duals)):
        excess = max(excess, norm / shares[i])
    for norm in _column_norms(slopes):
        excess = max(excess, norm / gamma2)
    return 1 - bound / excess / objective


@compiled
def minimise(
    features: np.ndarray,
    terms: tuple,
    svd: tuple,
    state: np.ndarray,
    tolerance: float,
    weights: np.ndarray,
    intercept: np.ndarray,
) -> float:
    """Move `state` on, fill in `weights` and `intercept`, and return the gap that is left."""
    anchor, change = state.copy(), state.copy()
    run, first_residual, gap = 0, 0.0, np.inf
    for step in range(MAX_STEPS):
        moved = _proximal(state, terms)
        if step % CHECK_EVERY == 0:
            gap = _gap(features, terms, state, moved, weights, intercept)
            if gap <= tolerance:
                break
        residual = 0.0
        for k in range(len(state)):
            for j in range(state.shape[1]):
                change[k, j] = 2 * moved[k, j] - state[k, j]
            agreed = _project(change[k], svd)
            for j in range(state.shape[1]):
                change[k, j] = agreed[j] - moved[k, j]
            residual += _dot(change[k], change[k])
        if run == 0:
            first_residual = residual
        run += 1
        if residual < RESTART_AT**2 * first_residual or run > LONGEST_RUN * step + 10:
            for k in range(len(state)):
                _add(state[k], 1.0, change[k])
            anchor, run = state.copy(), 0
        else:
            for k in range(len(state)):
                for j in range(state.shape[1]):
                    state[k, j] = (anchor[k, j] + run * (state[k, j] + 2 * change[k, j])) / (
                        run + 1
                    )
    return gap
