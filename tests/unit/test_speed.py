"""What is changed in Snakemake's settings for speed."""

from types import SimpleNamespace

import pytest
from alzflow.workflow.speed import lift_rate_limit
from snakemake import cli


@pytest.mark.parametrize(
    ("options", "local", "kept"),
    [([], True, False), ([], False, True), (["--max-jobs-per-timespan=5/1s"], True, True)],
)
def test_only_the_default_rate_limit_of_a_local_run_is_lifted(options, local, kept):
    settings = cli.get_argument_parser().parse_args(options)
    lift_rate_limit(SimpleNamespace(scheduling_settings=settings, local_exec=local))
    assert (settings.max_jobs_per_timespan is not None) == kept
