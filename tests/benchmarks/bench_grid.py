"""gupta2019's grid of C and gamma on simulated tables: `GridSvm` beside `GridSearchCV`.

Both get the same folds, criterion and final refit, on one core.
"""

import sys
import time
from dataclasses import replace

import numpy as np
from alzflow.methods.fast_svm import HINGE_WEIGHT
from alzflow.methods.svd_svm import UNIT_RANGE_GRID
from alzflow.methods.svm_grid import GridSvm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

TABLES = int(sys.argv[1]) if sys.argv[1:] else 6
PEOPLE, COMPONENTS, FOLDS = (34, 27), 20, 10
TARGET = 20
TOLERANCE = SVC().tol


def table(seed):
    labels = np.repeat([0, 1], PEOPLE)
    values = np.random.default_rng(seed).normal(size=(len(labels), COMPONENTS))
    values[:, :3] += labels[:, None]
    return minmax_scale(values), labels


def merit(svc, features, labels):
    """`SvmGrid`'s criterion, from scikit-learn's fit."""
    margins = svc.decision_function(features) * (2 * labels - 1)
    shares = 1 / np.bincount(labels)[labels] if svc.class_weight else None
    bounds = svc.C * np.repeat(svc.class_weight_, svc.n_support_)
    saturated = len(bounds) == svc.shape_fit_[0] and np.allclose(abs(svc.dual_coef_), bounds)
    each = (margins > 0) - HINGE_WEIGHT * np.maximum(1 - margins, 0)
    return np.average(each, weights=shares) - saturated


def too_close_to_call(peer, choice, features, labels):
    """Whether the solvers' tolerance can decide between the two choices: their hinge losses are
    within it, or one person makes the difference and is within it of the boundary."""
    results = peer.cv_results_
    behind = peer.best_score_ - results["mean_test_score"][results["params"].index(choice)]
    if behind <= TOLERANCE * HINGE_WEIGHT:
        return True
    margins = [
        cross_val_predict(
            clone(peer.estimator).set_params(**point),
            features,
            labels,
            cv=peer.cv,
            method="decision_function",
        )
        for point in (choice, peer.best_params_)
    ]
    one_person = 1 / (2 * (min(PEOPLE) // FOLDS) * FOLDS)
    return behind <= one_person and np.abs(margins).min() <= TOLERANCE


def seconds(search, *data):
    start = time.process_time()
    search.fit(*data)
    return time.process_time() - start


def compare(balanced):
    grid = replace(UNIT_RANGE_GRID, balanced=balanced)
    ours = GridSvm(grid=grid, folds=FOLDS).fit(*table(0))  # loads the compiled solver
    peer = GridSearchCV(
        SVC(class_weight="balanced" if balanced else None),
        {"C": grid.c, "gamma": grid.gamma},
        scoring=merit,
        cv=StratifiedKFold(FOLDS, shuffle=True, random_state=ours.random_state),
    )
    times, same, tied = np.zeros(2), 0, 0
    for seed in range(TABLES):
        times += [seconds(search, *table(seed)) for search in (ours, peer)]
        choice = {"C": ours.c_, "gamma": ours.gamma_}
        same += choice == peer.best_params_
        tied += choice != peer.best_params_ and too_close_to_call(peer, choice, *table(seed))
    own, usual = 1000 * times / TABLES
    print(
        f"  {'balanced' if balanced else 'unweighted'}: {own:.1f} ms against {usual:.0f} ms, "
        f"{usual / own:.0f} times faster (target {TARGET}); "
        f"of {TABLES} choices, {same} the same and {tied} within the solvers' tolerance"
    )
    return usual / own >= TARGET and same + tied == TABLES


def main():
    points = len(UNIT_RANGE_GRID.c) * len(UNIT_RANGE_GRID.gamma)
    print(f"Simulated: {points} points, {FOLDS} folds, {sum(PEOPLE)} people; CPU time per search")
    with threadpool_limits(1):
        met = [compare(balanced) for balanced in (False, True)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
