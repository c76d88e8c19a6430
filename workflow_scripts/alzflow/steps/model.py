"""Fit and save one paper's final model for one task."""

from pathlib import Path
from typing import Any

from alzflow.prediction.study_data import StudyData
from alzflow.prediction.training import save_model


def run(
    paper: str,
    classes: list[str],
    settings: dict[str, Any],
    evaluation: dict[str, Any],
    seed: int,
    output: Path,
    **study: Any,
) -> None:
    save_model(paper, classes, settings, evaluation, seed, output, StudyData(**study))
