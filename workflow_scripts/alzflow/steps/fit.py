"""Fit and evaluate a paper on one task, under one protocol, or run a `share` of its folds."""

from typing import Any

from alzflow.papers.fitting import fit, fit_share


def run(**arguments: Any) -> None:
    (fit_share if "share" in arguments else fit)(**arguments)
