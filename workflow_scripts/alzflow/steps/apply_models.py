"""Give each participant each saved model's probability, and validate it where there are labels."""

from pathlib import Path
from typing import Any

from alzflow.prediction.applying import apply_models
from alzflow.prediction.prevalence import Stated
from alzflow.prediction.study_data import StudyData


def run(
    models: list[dict[str, Any]],
    settings: dict[str, Any],
    prevalence: Stated,
    unrelated_identifiers: bool,
    any_release: bool,
    folder: Path,
    **study: Any,
) -> None:
    data = StudyData(**study)
    apply_models(models, settings, prevalence, unrelated_identifiers, any_release, folder, data)
