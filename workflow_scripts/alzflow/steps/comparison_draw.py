"""Draw the tables and figures of `compare` or `audit` from its summaries."""

from pathlib import Path

from alzflow.comparison import audit_outputs, outputs
from alzflow.report.draw import publish


def run(name: str, folder: Path, simulated: bool) -> None:
    described, about = {"compare": outputs, "audit": audit_outputs}[name].describe(folder)
    publish(described, folder, {"paper": name, "citation": None, **about}, simulated)
