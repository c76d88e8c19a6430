"""Fit a paper's model, a user's or the baselines to a task's common sample."""

from alzflow.comparison.fitting import fit_methods

run = fit_methods
