"""What the steps that gather scans share."""

from pathlib import Path

from alzflow.cohort.index import Index
from alzflow.cohort.scope import LONGITUDINAL, T1, Scope, scans_in, with_absences
from alzflow.cohort.verdicts import Overrides, Verdict, judge
from alzflow.files import read_json
from alzflow.imaging.chain_files import chain_files


def read_verdicts(
    index_file: Path, results: Path, qc: Overrides, scope: Scope
) -> tuple[Index, list[Verdict]]:
    index = with_absences(Index.load(index_file), scope)
    statuses = {
        chain: {
            scan.stem: read_json(chain_files(chain, scan, results).status)
            for scan in scans_in(index, scope, chain)
            # A baseline's verdict is that of its T1.
            if chain != LONGITUDINAL or scan.month
        }
        for chain in scope
    }
    return index, judge(index, statuses.pop(T1, {}), qc, statuses)
