"""provenance.json: the settings, software and inputs behind one folder of results."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from alzflow.files import read_json, write_json

FORMAT = 1


def write_provenance(
    output: Path,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Any],
    records: Path,
    unrelated: Collection[str],
) -> None:
    """`records` holds what each job ran with. Those of the `unrelated` analyses are passed over.

    A library has several versions if it was upgraded between two jobs of a step.
    """
    software: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path in records.glob("*/[!.]*.json"):
        if path.parent.name not in unrelated:
            record = read_json(path)
            for name, version in record["versions"].items():
                software[record["step"]][name].add(version)
    by_step = {
        step: {name: sorted(versions) for name, versions in sorted(used.items())}
        for step, used in sorted(software.items())
    }
    content = {"format": FORMAT, "settings": settings, "software": by_step, "inputs": inputs}
    write_json(output, content)
