"""Fit and evaluate a paper's models on one task, under one protocol."""

from alzflow.papers.fitting import fit

run = fit
