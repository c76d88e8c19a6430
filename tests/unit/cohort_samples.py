"""Small indexes and status files, for the tests of aggregation and of the pages."""

from alzflow.cohort.index import Index, Scan, Visit
from alzflow.cohort.labels import bids_label


def index_with_scans(diagnoses, **fields):
    """`diagnoses` maps each participant to their diagnosis."""
    visits = [Visit(name, 0, diagnosis) for name, diagnosis in diagnoses.items()]
    scans = [Scan(name, 0, "t1", bids_label(name), [f"raw/{name}.nii"]) for name in diagnoses]
    return Index(visits, scans, **fields)


def status(failure=None, processed=True, icv=1500.0, margin=1.0, **changes):
    return {
        "format": 1,
        "candidate": 0 if processed else None,
        "processed": processed,
        "stripped": False,
        "measures": {"margin": margin} if processed else {},
        "failures": [failure] if failure else [],
        "passed_over": [],
        "volumes": {"icv": icv} if processed else {},
    } | changes


def statuses(index, **special):
    return {scan.stem: special.get(scan.participant, status()) for scan in index.scans}
