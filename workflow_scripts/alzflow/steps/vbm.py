"""Gather the accepted baseline scans' grey matter into one matrix."""

from pathlib import Path

from alzflow.features.vbm import write_vbm_matrix
from alzflow.imaging.outputs import ScanFiles
from alzflow.tsv import read_tsv


def run(
    results: Path, accepted: Path, template_gm: Path, smoothing_mm: float, output: Path
) -> None:
    baseline = read_tsv(accepted).query("month == 0")
    maps = {
        participant: ScanFiles(results / prefix).modulated_gm
        for participant, prefix in zip(baseline["participant"], baseline["prefix"], strict=True)
    }
    write_vbm_matrix(maps, template_gm, smoothing_mm, output)
