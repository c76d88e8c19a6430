"""The people and months that huang2017 can use. No other visit gets a longitudinal volume."""

from itertools import product
from typing import TYPE_CHECKING

from alzflow.cohort.scope import Key, by_participant
from alzflow.evaluation.tasks import PROTOCOLS
from alzflow.papers.huang2017.people import scan_months

if TYPE_CHECKING:
    from alzflow.workflow.plan import Plan

PAPER = "huang2017"


def followed_visits(plan: "Plan") -> set[Key]:
    """Also those at its time points that have no scan, so that the gap is recorded."""
    if "intensity" not in plan.paper_blocks(PAPER):
        return set()
    settings = plan.settings[PAPER]
    scanned = by_participant(scan.key for scan in plan.index.scans)
    wanted: set[Key] = set()
    for task, protocol in product(plan.tasks(PAPER), PROTOCOLS):
        for name, visits in plan.selection(PAPER, task, protocol).histories.items():
            months = {visit.month for visit in visits}.intersection(settings["months"])
            wanted |= {(name, month) for month in months | scan_months(scanned[name], settings)}
        # Without a volume, someone lost to a confound would be put down as lacking one.
        wanted |= {(name, 0) for name in plan.selection(PAPER, task, protocol, []).labels}
    return wanted
