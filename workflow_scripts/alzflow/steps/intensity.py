"""Gather the accepted visits' longitudinal volumes into one matrix."""

from pathlib import Path

from alzflow.features.intensity import write_intensity
from alzflow.imaging.longitudinal.outputs import VisitFiles
from alzflow.tsv import read_tsv


def run(results: Path, accepted: Path, mask: Path, output: Path) -> None:
    visits = read_tsv(accepted)[["participant", "month", "prefix"]]
    volumes = {
        (participant, month): VisitFiles(results / prefix).volume
        for participant, month, prefix in visits.itertuples(index=False)
    }
    write_intensity(volumes, mask, output)
