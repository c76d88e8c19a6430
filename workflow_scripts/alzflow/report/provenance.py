"""provenance.json: the settings, software and inputs behind one folder of results."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from alzflow.files import read_json, write_json

FORMAT = 1


def write_provenance(
    output: Path, settings: Mapping[str, Any], inputs: Mapping[str, Any], records: Iterable[str]
) -> None:
    """`records` are the files that say what each job ran with. `--touch` leaves a job without one.

    A library has several versions if it was upgraded between two jobs of a step.
    """
    software: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for record in map(read_json, filter(Path.exists, map(Path, records))):
        for name, version in record["versions"].items():
            software[record["step"]][name].add(version)
    by_step = {
        step: {name: sorted(versions) for name, versions in sorted(used.items())}
        for step, used in sorted(software.items())
    }
    content = {"format": FORMAT, "settings": settings, "software": by_step, "inputs": inputs}
    write_json(output, content)
