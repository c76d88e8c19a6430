"""What the steps that gather scans share."""

from pathlib import Path

from alzflow.cohort.index import Index
from alzflow.cohort.verdicts import Overrides, Verdict, judge
from alzflow.files import read_json
from alzflow.imaging.outputs import ScanFiles


def read_verdicts(index_file: Path, results: Path, qc: Overrides) -> tuple[Index, list[Verdict]]:
    index = Index.load(index_file)
    statuses = {
        scan.stem: read_json(ScanFiles(scan.prefix(results)).status) for scan in index.scans
    }
    return index, judge(index, statuses, qc)
