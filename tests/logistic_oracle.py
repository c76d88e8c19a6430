"""scikit-learn's logistic regression, run until it has converged."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression


def reference(X, positive, c, balanced):
    model = LogisticRegression(
        C=c,
        class_weight="balanced" if balanced else None,
        solver="newton-cholesky" if X.shape[1] < 100 else "newton-cg",
        tol=1e-11,
        max_iter=500,
    )
    # At this tolerance its line search complains once there is nothing left to gain.
    with warnings.catch_warnings(action="ignore"):
        return model.fit(np.asarray(X, float), positive)


def confidence(model, X, positive):
    right = model.predict(X) == positive
    by_class = right[positive].mean(), right[~positive].mean()
    return np.mean(by_class) if model.class_weight else right.mean()
