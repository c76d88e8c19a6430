"""`alzflow simulate`: a download in ADNI's layout, with a known truth."""

import shlex
from pathlib import Path

from alzflow.simulate import download
from alzflow.simulate.options import Options


def simulate(folder: Path, options: Options) -> int:
    download.simulate(folder, options, download.WORKERS)
    print(
        f"Wrote a simulated download of {options.people} people to {folder}, with its truth in "
        f"truth.json. Next:\n  alzflow init STUDY --adni {shlex.quote(str(folder))}"
    )
    return 0
