"""A ridge logistic regression on more features than fit in memory.

A ridge does not change under rotation, so the people's inner products are all that the fit needs.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from alzflow.methods.batched_logistic import Training, fit_groups

# Smaller components, as a share of the largest one's variance, are float32's rounding.
MIN_EIGENVALUE = 1e-7


class WideLogistic:
    """Is given its features in parts, each of features by people, the training people first."""

    def __init__(self, training: Training, c: float) -> None:
        self.training = training
        self.c = c
        self.products = np.zeros((training.people, training.people))

    def centred(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        means = features[:, : self.training.known].mean(axis=1)
        return features - means[:, None], means

    def add(self, features: np.ndarray) -> None:
        centred, _ = self.centred(features)
        self.products += centred.T @ centred

    def unseen_are_positive(self) -> np.ndarray:
        """The predictions for those who were not trained on, by the batched solver."""
        training = self.training
        _, components = self._components()
        features = np.zeros((components.shape[1], training.padded), np.float32)
        features[:, : training.people] = components.T
        everything = np.arange(len(features)), np.array([0, len(features)])
        _, probabilities = fit_groups(features, *everything, training, self.c)
        return probabilities[0, training.known :] > 0.5

    def solve(self) -> None:
        """After this, `coefficients` takes each part again, and completes `intercept`."""
        training = self.training
        basis, components = self._components()
        model = LogisticRegression(C=self.c, solver="newton-cholesky", tol=1e-9, max_iter=200)
        known = slice(training.known)
        model.fit(components[known], training.positive, training.weights[known].astype(float))
        self._by_person = basis @ model.coef_[0]
        self.intercept = float(model.intercept_[0])

    def coefficients(self, features: np.ndarray) -> np.ndarray:
        centred, means = self.centred(features)
        coef = centred[:, : self.training.known] @ self._by_person
        self.intercept -= float(coef @ means)
        return coef

    def _components(self) -> tuple[np.ndarray, np.ndarray]:
        """The training people's principal axes, as weights of people, and everyone's place."""
        known = self.training.known
        variances, vectors = np.linalg.eigh(self.products[:known, :known])
        kept = variances >= MIN_EIGENVALUE * variances[-1]
        # Constant features leave nothing but zeros, and then the intercept is fitted alone.
        basis = vectors[:, kept] / np.sqrt(np.maximum(variances[kept], np.finfo(np.float32).tiny))
        return basis, self.products[:, :known] @ basis
