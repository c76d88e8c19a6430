"""Read the candidate genes' SNPs from the genotype files."""

from pathlib import Path
from typing import Any

from alzflow.cohort.genotypes.files import PLINK_PARTS
from alzflow.features.snps import read_snps, write_snp_block


def run(
    files: list[Path], people: dict[str, Any], build: str | None, block: Path, listing: Path
) -> None:
    months = people["months"]
    sets = [file for file in files if file.suffix not in PLINK_PARTS[1:]]
    counts, snps = read_snps(sets, list(months), people["apoe"], build)
    write_snp_block(counts, snps, months, block, listing)
