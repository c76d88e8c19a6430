"""Where a run's settings and targets come from: the command line, or a workflow that uses ours."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alzflow.errors import InputError
from alzflow.workflow import demo


@dataclass(frozen=True)
class Given:
    files: list[Path]
    overrides: dict[str, Any]
    as_module: bool

    @property
    def simulates(self) -> bool:
        return not self.as_module and demo.names_no_cohort(self.files, self.overrides)


def given_to(workflow: Any) -> Given:
    """A module has its own `config:`. The command line's belongs to the workflow that uses it."""
    modifier = workflow.modifier
    if modifier.is_main_snakefile():
        return Given(workflow.config_settings.configfiles, workflow.config_settings.config, False)
    probe = "results/report.html"
    if modifier.modify_path(probe, "output") != probe:
        raise InputError(
            "The alzflow module writes to results/ and logs/ in the working directory. "
            "Remove its `prefix` or `replace_prefix`."
        )
    return Given([], workflow.config, True)
