"""`alzflow demo`: simulate a download, and take it from its raw files to the report."""

import logging
import shutil
import sys
from pathlib import Path

from alzflow.cli.run import run
from alzflow.errors import InputError
from alzflow.files import write_text
from alzflow.layout import CONFIG_NAME
from alzflow.simulate.options import DEMO
from alzflow.workflow.demo import DEMO_NOTICE, demo_config
from alzflow.workflow.launcher import STATE
from alzflow.workflow.lock import hold_study

# Tells a demo, which may be resumed, from somebody's own study.
_MARK = STATE / "demo"


def demo(study: Path, forwarded: list[str]) -> int:
    if not (study / _MARK).exists():
        if study.exists() and (not study.is_dir() or any(study.iterdir())):
            raise InputError(
                f"{study} exists and is not a demo. Name a new folder: `alzflow demo FOLDER`."
            )
        write_text(study / _MARK, "")
    hold_study(study.resolve())
    if not (study / CONFIG_NAME).exists():
        write_text(study / CONFIG_NAME, demo_config().read_text(encoding="utf-8"))
    print(DEMO_NOTICE, file=sys.stderr)
    download = study / "download"
    if not download.exists():
        from alzflow.simulate.download import WORKERS, simulate

        print(f"Simulating {DEMO.people} people in {download}", file=sys.stderr)
        # Else bed-reader gives the root logger a handler, which echoes all that Snakemake logs.
        logging.getLogger().addHandler(logging.NullHandler())
        partial = study / STATE / "download"
        shutil.rmtree(partial, ignore_errors=True)
        simulate(partial, DEMO, WORKERS)
        partial.rename(download)
    return run(study, ["all", "audit", *forwarded])
