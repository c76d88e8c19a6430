"""One column of allele counts for each SNP that every release has.

The counted allele is the SNP's C or G, and the other is its A or T. That holds on either
strand, and in any cohort: which allele is the rarer is a thing to learn inside a fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alzflow.cohort.genotypes.calls import NO_CALL, Calls
from alzflow.cohort.genotypes.genome import Variant, gene_of

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_UNSEEN = ("0", ".")
_AMBIGUOUS = ({"A", "T"}, {"C", "G"})


@dataclass(frozen=True)
class Snp:
    """Position and alleles are as in the first release that has the SNP."""

    snp: str
    gene: str
    chromosome: str
    position: int
    build: str
    counted: str | None
    other: str | None
    # Why it is not in the block, or None if it is.
    left_out: str | None


@dataclass(frozen=True)
class _Marker:
    variant: Variant
    gene: str
    build: str
    counts: NDArray[np.int8]

    @property
    def seen(self) -> set[str]:
        return set(self.variant.alleles).difference(_UNSEEN)


def align(releases: Sequence[Calls]) -> tuple[list[Snp], dict[str, NDArray[np.int8]]]:
    """Every SNP of the genes, and the counts of those kept, with the releases' rows in turn."""
    names = {
        (calls.build, variant.chromosome, variant.position): variant.name
        for calls in reversed(releases)
        for variant in calls.variants
        if variant.name.startswith("rs")
    }
    markers = [_markers(calls, names) for calls in releases]
    snps, columns = [], {}
    for name in dict.fromkeys(name for release in markers for name in release):
        found = [release[name] for release in markers if name in release]
        first = found[0][0]
        counted = other = None
        if not (reason := _objection(found, len(releases))):
            counted, other = _alleles(first)
            columns[name] = np.concatenate([_counts(same[0]) for same in found])
        place = first.variant.chromosome, first.variant.position
        snps.append(Snp(name, first.gene, *place, first.build, counted, other, reason))
    return sorted(snps, key=lambda snp: (snp.gene, snp.position, snp.snp)), columns


def _markers(calls: Calls, names: dict[tuple, str]) -> dict[str, list[_Marker]]:
    """By name. A marker with no rs number takes that of another at its place, if there is one."""
    markers: dict[str, list[_Marker]] = {}
    build = str(calls.build)
    for column, variant in enumerate(calls.variants):
        if gene := gene_of(variant, build):
            name = variant.name
            if not name.startswith("rs"):
                place = build, variant.chromosome, variant.position
                name = names.get(place) or (name if name != "." else "{}_{}_{}".format(*place))
            marker = _Marker(variant, gene, build, calls.counts[:, column])
            markers.setdefault(name, []).append(marker)
    return markers


def _objection(found: list[list[_Marker]], releases: int) -> str | None:
    markers = [marker for same in found for marker in same]
    pairs = [marker.seen for marker in markers if len(marker.seen) == 2]
    if any(len(m.variant.alleles) > 2 or not m.seen <= set("ACGT") for m in markers):
        return "not a SNP with two alleles"
    if len(found) < releases:
        return "not on every chip used"
    if len({_on_the_strand_with_a(pair) for pair in pairs}) > 1:
        return "its alleles differ between markers or releases"
    if releases > 1 and any(pair in _AMBIGUOUS for pair in pairs):
        return "A/T or C/G, so its strand cannot be matched between releases"
    if not all(same[0].seen for same in found):
        return "no calls on one of the chips used"
    return None


def _on_the_strand_with_a(pair: set[str]) -> str:
    text = "".join(pair)
    return "".join(sorted(text if "A" in pair else text.translate(_COMPLEMENT)))


def _alleles(marker: _Marker) -> tuple[str | None, str | None]:
    """The counted allele and the other; None for one that the file does not name."""
    if marker.seen in _AMBIGUOUS:
        return max(marker.seen), min(marker.seen)
    return next(iter(marker.seen & set("CG")), None), next(iter(marker.seen & set("AT")), None)


def _counts(marker: _Marker) -> NDArray[np.int8]:
    counted, other = _alleles(marker)
    first, second = marker.variant.alleles
    if first == counted or second == other:
        return marker.counts
    called = marker.counts != NO_CALL
    return np.where(called, 2 - marker.counts * called, NO_CALL).astype(np.int8)
