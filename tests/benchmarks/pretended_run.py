"""`alzflow run STUDY`, with each job only leaving empty outputs and its record."""

import sys
from pathlib import Path
from unittest.mock import patch

from alzflow.cli.main import main
from snakemake.scheduling.job_scheduler import JobScheduler


async def pretend(workflow):
    for level in workflow.dag.toposorted():
        for job in filter(workflow.dag.needrun, level):
            for output in job.output:
                path = Path(output, ".snakemake_timestamp") if output.is_directory else Path(output)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
            await workflow.persistence.finished(job)


def schedule(scheduler):
    scheduler.workflow.async_run(pretend(scheduler.workflow))
    return True


if __name__ == "__main__":
    with patch.object(JobScheduler, "schedule", schedule):
        sys.exit(main(["run", *sys.argv[1:]]))
