"""Adds genotypes to an index, and finds what is wrong with them before a run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from alzflow.cohort.genotypes.files import named_in
from alzflow.cohort.index import Exclusion, Index
from alzflow.cohort.problems import Problems, quoted
from alzflow.errors import InputError

_REMEDY = "Mend or replace the file, or set `cohort: {genotypes: []}` to go without genotypes."


def with_genotypes(
    index: Index, settings: Mapping[str, Any], study: Path, problems: Problems
) -> Index:
    """The setting `genotypes` replaces whatever files a download came with."""
    paths = index.genotypes
    if settings.get("genotypes") is not None:
        named = named_in(settings, study)
        paths = sorted({path for found in named.values() for path in found})
        for name in (name for name, found in named.items() if not found):
            problems.add(
                f"there is no PLINK set (.bed, .bim, .fam) or VCF file at {study / name}",
                "Correct `cohort.genotypes`. Paths start from the study folder.",
            )
    if paths and "snp" in index.blocks:
        problems.add("the block snp is also made from the genotypes", "Rename the block.")
    if not paths:
        return replace(index, genotypes=[])
    return _surveyed(index, paths, settings, study, problems)


def _surveyed(
    index: Index, paths: list[str], settings: Mapping[str, Any], study: Path, problems: Problems
) -> Index:
    from alzflow.cohort.genotypes.alignment import align
    from alzflow.cohort.genotypes.releases import choose_releases, open_file

    files = {}
    for path in paths:
        with _collecting(problems):
            files[open_file(study / path)] = path
    first_visits = {visit.participant: visit for visit in reversed(index.visits)}
    releases = choose_releases(files, first_visits)
    if not releases:
        example = next((sample for file in files for sample in file.samples), "")
        nobody = (
            f"nobody in the cohort is in the genotype files, with samples like {quoted(example)}"
        )
        if files and settings.get("genotypes"):
            problems.add(nobody, "Name each sample (a .fam's second column) as its participant.")
        return replace(index, genotypes=[], notes=[*index.notes, f"No snp block: {nobody}."])

    notes, read = [], []
    for release in releases:
        build = "to be read in the run, as it has no index"
        if all(file.quick for file in release.files):
            with _collecting(problems):
                read.append(release.read(settings.get("genome_build")))
                build = str(read[-1].build)
        notes.append(f"Genotypes of {len(release.people)} people: {release.name} ({build}).")
    used = [file for release in releases for file in release.files]
    if spare := [file.path.name for file in files if file not in used]:
        notes.append(f"Genotype files that add nobody are not used: {', '.join(spare)}.")
    if len(read) == len(releases):
        snps, kept = align(read)
        notes.append(f"Block snp: {len(kept)} of the {len(snps)} SNPs in the candidate genes.")
        if not kept:
            problems.add("the genotype files used share no SNP in a candidate gene", _REMEDY)

    genotyped = {person for release in releases for person in release.people}
    absent = [
        Exclusion(name, v.month, "files", "snp", "in no genotype file", "No genotypes", v.diagnosis)
        for name, v in sorted(first_visits.items())
        if name not in genotyped
    ]
    return replace(
        index,
        genotypes=[files[file] for file in used],
        genotyped=sorted(genotyped),
        exclusions=index.exclusions + absent,
        notes=index.notes + notes,
    )


@contextmanager
def _collecting(problems: Problems) -> Iterator[None]:
    try:
        yield
    except (InputError, PermissionError) as error:
        problems.add(str(error), _REMEDY)
