"""PLINK sets as ADNI released them: on different chips, genome builds and strands."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bed_reader import to_bed

from alzflow.simulate import planted
from alzflow.simulate.measures import allele_chance, apoe
from alzflow.simulate.people import Person, stream


class Gene(NamedTuple):
    chromosome: int
    start: int
    end: int
    # What to add to an hg19 position in it for hg18.
    to_hg18: int


GENES = {
    "ACE": Gene(17, 61554421, 61575741, -2646268),
    "APOE": Gene(19, 45409038, 45412650, 4691840),
    "BIN1": Gene(2, 127805598, 127864903, -283530),
    "CLU": Gene(8, 27454433, 27472328, 55917),
    "CR1": Gene(1, 207669472, 207815110, -1933377),
    "DAPK1": Gene(9, 90112142, 90323549, -810180),
    "MTHFR": Gene(1, 11845786, 11866160, -77413),
    "PICALM": Gene(11, 85668213, 85780923, -322352),
    "SORCS1": Gene(10, 108333420, 108924466, -10010),
    "SORL1": Gene(11, 121322911, 121504471, -494790),
    "TOMM40": Gene(19, 45394476, 45406946, 4691840),
}
# Real SNPs in or near those genes, which give the build away: hg19 position, and alleles.
_REAL = {
    "rs1801133": ("MTHFR", 11856378, "AG"),
    "rs6656401": ("CR1", 207692049, "AG"),
    "rs3818361": ("CR1", 207784968, "AG"),
    "rs744373": ("BIN1", 127894615, "GA"),
    "rs11136000": ("CLU", 27464519, "CT"),
    "rs3851179": ("PICALM", 85868640, "TC"),
    "rs157580": ("TOMM40", 45395266, "GA"),
    "rs2075650": ("TOMM40", 45395619, "GA"),
    "rs405509": ("APOE", 45408836, "TG"),
    "rs439401": ("APOE", 45414451, "TC"),
}
# Position, alleles, and the APOE allele that has the first of them.
_DEFINING_APOE = {"rs429358": (45411941, "CT", 4), "rs7412": (45412079, "TC", 2)}
# The last two read the same on both strands.
_ALLELE_PAIRS = ("AG", "GA", "TC", "CT", "AC", "CA", "TG", "GT", "AG", "TC", "AT", "CG")
MARKERS_PER_GENE = 12
MARKERS_ELSEWHERE = 200
MISSING_CALLS = 0.005
_OTHER_STRAND = str.maketrans("ACGT", "TGCA")


class Release(NamedTuple):
    prefix: str
    phases: tuple[str, ...]
    hg18: bool
    # The shares of markers that lie on the other strand, and that the chip lacks.
    flipped: float
    absent: float


RELEASES = (
    Release("ADNI_1_GWAS_Plink/ADNI_cluster_01_forward_757LONI", ("ADNI1",), True, 0.15, 0.05),
    Release("ADNI_GO_2_OmniExpress/ADNI_GO_2_Forward_Bin", ("ADNIGO", "ADNI2"), False, 0, 0),
    Release("ADNI3_PLINKFinal/ADNI3_PLINK_Final", ("ADNI3",), False, 0.3, 0.05),
)


@dataclass(frozen=True)
class Snp:
    """`alleles` are on the forward strand, and `counts` are each person's copies of the first."""

    name: str
    gene: str | None
    position: int
    alleles: str
    counts: list[int | None]


def draw_snps(people: Sequence[Person], seed: int) -> list[Snp]:
    random = stream(seed, "markers")
    places: dict[str, tuple[str | None, int, str]] = dict(_REAL)
    for gene in [*list(GENES) * MARKERS_PER_GENE, *[None] * MARKERS_ELSEWHERE]:
        start, end = GENES[gene][1:3] if gene else (20_000_000, 50_000_000)
        marker = (gene, int(random.integers(start + 1, end)), str(random.choice(_ALLELE_PAIRS)))
        places[f"sim{len(places) - len(_REAL) + 1:05d}"] = marker
    log_odds = np.array([planted.RISK_SNPS.get(name, 0) for name in places])
    frequencies = np.where(log_odds, 0.3, random.uniform(0.08, 0.5, len(places)))

    def calls(person: Person) -> list[int | None]:
        own = person.random("snps")
        missing = own.random(len(places)) < MISSING_CALLS
        counts = own.binomial(2, allele_chance(person, frequencies, log_odds))
        return [None if lost else int(n) for lost, n in zip(missing, counts, strict=True)]

    by_marker = map(list, zip(*map(calls, people), strict=True))
    snps = [
        Snp(name, *places[name], counts) for name, counts in zip(places, by_marker, strict=True)
    ]
    for name, (position, alleles, carrier) in _DEFINING_APOE.items():
        snps.append(Snp(name, "APOE", position, alleles, [apoe(p).count(carrier) for p in people]))
    return sorted(snps, key=lambda snp: (_chromosome(snp), snp.position))


def genotyped(person: Person) -> bool:
    return any(person.phase in release.phases for release in RELEASES)


def write_genotypes(folder: Path, people: Sequence[Person], snps: Sequence[Snp], seed: int) -> None:
    for release in RELEASES:
        members = [person for person in people if _in_release(person, release)]
        if members:
            _write_release(folder, release, members, snps, stream(seed, release.prefix))


def _in_release(person: Person, release: Release) -> bool:
    # A few of those who stayed on from ADNI1 were genotyped again.
    again = person.phase == "ADNI1" and person.rid % 5 == 0 and "ADNI2" in release.phases
    return again or person.phase in release.phases


def _chromosome(snp: Snp) -> int:
    return GENES[snp.gene].chromosome if snp.gene else 13


def _write_release(
    folder: Path,
    release: Release,
    members: Sequence[Person],
    snps: Sequence[Snp],
    random: np.random.Generator,
) -> None:
    newest = "ADNI3" in release.phases
    on_chip = [
        snp
        for snp in snps
        if (newest or snp.name not in _DEFINING_APOE)
        and (snp.name.startswith("rs") or random.random() >= release.absent)
    ]
    counts = np.array([[snp.counts[p.number] for snp in on_chip] for p in members], np.float32)
    alleles = [
        snp.alleles.translate(_OTHER_STRAND) if random.random() < release.flipped else snp.alleles
        for snp in on_chip
    ]
    # PLINK lists first whichever allele is the rarer in this set.
    swapped = np.nansum(counts - 1, axis=0) > 0
    alleles = [pair[::-1] if swap else pair for pair, swap in zip(alleles, swapped, strict=True)]
    path = folder / f"{release.prefix}.bed"
    path.parent.mkdir(parents=True)
    properties = {
        "fid": [str(number) for number in range(1, len(members) + 1)],
        "iid": [person.ptid for person in members],
        "sex": [1 if person.sex == "M" else 2 for person in members],
        "pheno": ["-9"] * len(members),
        "chromosome": [str(_chromosome(snp)) for snp in on_chip],
        "sid": [("GSA-" if newest and snp.name in _REAL else "") + snp.name for snp in on_chip],
        "bp_position": [
            snp.position + (GENES[snp.gene].to_hg18 if snp.gene and release.hg18 else 0)
            for snp in on_chip
        ],
        "allele_1": [pair[0] for pair in alleles],
        "allele_2": [pair[1] for pair in alleles],
    }
    to_bed(path, np.where(swapped, 2 - counts, counts), properties, num_threads=1)
