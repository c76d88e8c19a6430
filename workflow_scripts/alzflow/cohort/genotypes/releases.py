"""Which genotype files are needed for a cohort, and whose calls come from which."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alzflow.cohort.genotypes.calls import Calls, GenotypeFile
from alzflow.cohort.genotypes.genome import build_of
from alzflow.errors import InputError

_PTID = re.compile(r"(?<![0-9])[0-9]{3}_s_[0-9]{4,5}(?![0-9])")


@dataclass(frozen=True)
class Release:
    """Files of the same samples: one chip, or the chromosomes of one sequencing run."""

    files: list[GenotypeFile]
    # participant -> sample, for those whose calls are taken from here
    people: dict[str, str]

    @property
    def name(self) -> str:
        others = len(self.files) - 1
        return self.files[0].path.name + f" and {others} more" * bool(others)

    def read(self, stated_build: str | None) -> Calls:
        """A row for each of `people`. What the files show of the build outranks the settings."""
        read = []
        for file in self.files:
            row = {sample: row for row, sample in reversed(list(enumerate(file.samples)))}
            read.append(file.read([row[sample] for sample in self.people.values()]))
        builds = {build_of(calls.variants) or calls.build for calls in read} - {None}
        if len(builds) > 1:
            raise InputError(f"{self.name} hold the same people on different genome builds")
        if not (build := next(iter(builds), stated_build)):
            raise InputError(
                f"nothing in {self.name} shows its genome build, as it has none of the known SNPs. "
                "Set `cohort.genome_build` to hg18, hg19 or hg38"
            )
        variants = [variant for calls in read for variant in calls.variants]
        return Calls(variants, np.hstack([calls.counts for calls in read]), build)


def open_file(path: Path) -> GenotypeFile:
    if path.suffix == ".bed":
        from alzflow.cohort.genotypes.plink import PlinkSet

        return PlinkSet(path)
    from alzflow.cohort.genotypes.vcf import VcfFile

    return VcfFile(path)


def choose_releases(files: Iterable[GenotypeFile], participants: Collection[str]) -> list[Release]:
    """Chips before sequencing, then the one with most people, until no other adds anybody.

    Each further release costs the SNPs that it lacks, so one that is not needed is not used.
    """
    groups: dict[tuple[bool, frozenset[str]], list[GenotypeFile]] = {}
    for file in files:
        groups.setdefault((file.path.suffix == ".bed", frozenset(file.samples)), []).append(file)
    found = [
        (is_chip, group, _match(group[0].samples, participants))
        for (is_chip, _), group in groups.items()
    ]
    releases = []
    remaining = set(participants)
    while useful := [one for one in found if remaining & one[2].keys()]:
        _, group, people = max(useful, key=lambda one: (one[0], len(remaining & one[2].keys())))
        releases.append(Release(group, {p: people[p] for p in sorted(remaining & people.keys())}))
        remaining -= people.keys()
    return releases


def _match(samples: Sequence[str], participants: Collection[str]) -> dict[str, str]:
    """A sample is named by its participant, perhaps after `sub-`, or has a PTID in its name."""
    by_name = {participant.casefold(): participant for participant in participants}
    matched: dict[str, str] = {}
    for sample in samples:
        name = sample.casefold()
        for spelling in (name, name.removeprefix("sub-"), *_PTID.findall(name)):
            if spelling in by_name:
                matched.setdefault(by_name[spelling], sample)
                break
    return matched
