"""The block `snp`: allele counts, with one row for each genotyped person."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from alzflow.cohort.genotypes.alignment import Snp, align
from alzflow.cohort.genotypes.calls import NO_CALL
from alzflow.cohort.genotypes.genome import landmarks
from alzflow.cohort.genotypes.releases import choose_releases, open_file
from alzflow.errors import InputError
from alzflow.tsv import write_tsv

# The APOE alleles that have a C at each of the two SNPs that define them. The other base is T.
_APOE_ALLELES_WITH_C = {"rs429358": (4,), "rs7412": (3, 4)}


def read_snps(
    files: Sequence[Path],
    participants: Sequence[str],
    apoe: Mapping[str, Sequence[int]],
    build: str | None,
) -> tuple[pd.DataFrame, list[Snp]]:
    """Counts by participant and SNP, and what became of every SNP of the candidate genes."""
    releases = choose_releases(map(open_file, files), participants)
    snps, columns = align([release.read(build) for release in releases])
    if not columns:
        raise InputError(
            "The genotype files used share no SNP in a candidate gene. Name other files in "
            "`cohort.genotypes`, or set it to [] to go without."
        )
    people = [person for release in releases for person in release.people]
    counts = pd.DataFrame(columns, index=people).astype(np.float32).replace(NO_CALL, np.nan)
    for name, alleles in _APOE_ALLELES_WITH_C.items():
        typed = {p: sum(allele in alleles for allele in apoe[p]) for p in people if p in apoe}
        if typed:
            chip = counts.get(name, np.nan)
            counts[name] = pd.Series(typed, index=people, dtype=np.float32).fillna(chip)
            where, position = landmarks()[name]["hg19"]
            snps = [snp for snp in snps if snp.snp != name]
            snps.append(Snp(name, "APOE", where, position, "hg19", "C", "T", None))
    snps.sort(key=lambda snp: snp.gene)
    return counts.sort_index()[[snp.snp for snp in snps if not snp.left_out]], snps


def write_snp_block(
    counts: pd.DataFrame, snps: list[Snp], months: Mapping[str, int], block: Path, listing: Path
) -> None:
    """A genotype never changes, so it stands once, at the person's first visit."""
    write_tsv(pd.DataFrame(map(vars, snps)), listing)
    visits = pd.DataFrame({"participant": counts.index, "month": counts.index.map(months)})
    write_tsv(pd.concat([visits, counts.astype("Int8").reset_index(drop=True)], axis=1), block)
