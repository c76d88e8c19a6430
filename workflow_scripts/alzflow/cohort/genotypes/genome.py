"""Where the candidate genes and some well-known SNPs lie, in each build of the genome."""

import csv
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BUILDS = ("hg18", "hg19", "hg38")
# Takes in the promoter, without which a short gene often has no SNP on a chip.
FLANK = 5000
_LENGTH_OF_CHROMOSOME_19 = {63811651: "hg18", 59128983: "hg19", 58617616: "hg38"}


@dataclass(frozen=True)
class Variant:
    name: str
    chromosome: str
    position: int
    # A reader counts the first. An allele that nobody in the file has may be "0".
    alleles: tuple[str, ...]


@dataclass(frozen=True)
class Gene:
    name: str
    chromosome: str
    start: int
    end: int

    def distance(self, position: int) -> int:
        return max(self.start - position, position - self.end, 0)


def chromosome_name(written: str) -> str:
    name = written.upper().removeprefix("CHR")
    return "X" if name == "23" else name


@cache
def genes(build: str) -> dict[str, list[Gene]]:
    """By chromosome."""
    found: dict[str, list[Gene]] = {}
    for row in _rows("genes.tsv"):
        start, end = map(int, row[build].split("-"))
        found.setdefault(row["chromosome"], []).append(
            Gene(row["gene"], row["chromosome"], start, end)
        )
    return found


def gene_of(variant: Variant, build: str) -> str | None:
    near = [
        (distance, gene.name)
        for gene in genes(build).get(variant.chromosome, ())
        if (distance := gene.distance(variant.position)) <= FLANK
    ]
    return min(near)[1] if near else None


@cache
def landmarks() -> dict[str, dict[str, tuple[str, int]]]:
    return {
        row["snp"]: {build: (row["chromosome"], int(row[build])) for build in BUILDS}
        for row in _rows("landmarks.tsv")
    }


@cache
def windows() -> dict[str, list[tuple[int, int]]]:
    """By chromosome, the disjoint stretches that hold a gene or a landmark in any build."""
    spans = [
        (gene.chromosome, gene.start - FLANK, gene.end + FLANK)
        for build in BUILDS
        for on_chromosome in genes(build).values()
        for gene in on_chromosome
    ]
    spans += [(name, at, at) for places in landmarks().values() for name, at in places.values()]
    merged: dict[str, list[tuple[int, int]]] = {}
    for chromosome, start, end in sorted(spans):
        stretches = merged.setdefault(chromosome, [])
        if stretches and start <= stretches[-1][1]:
            stretches[-1] = (stretches[-1][0], max(end, stretches[-1][1]))
        else:
            stretches.append((start, end))
    return merged


def build_of(variants: Iterable[Variant]) -> str | None:
    """The build in which most of the landmarks among `variants` lie where these say."""
    known = [variant for variant in variants if variant.name in landmarks()]
    votes = Counter(
        build
        for variant in known
        for build, place in landmarks()[variant.name].items()
        if place == (variant.chromosome, variant.position)
    )
    return next((build for build, count in votes.items() if 2 * count > len(known)), None)


def build_with_lengths(lengths: dict[str, int]) -> str | None:
    return _LENGTH_OF_CHROMOSOME_19.get(lengths.get("19", 0))


def _rows(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
