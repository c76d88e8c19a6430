"""The user's files, as arguments of the steps and as what the index depends on."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alzflow.cohort.adni.download import Series, walk
from alzflow.cohort.build import input_files
from alzflow.cohort.freesurfer.blocks import files_read
from alzflow.cohort.genotypes.files import PLINK_PARTS, genotype_files, named_in, parts
from alzflow.cohort.index import Index, Scan
from alzflow.cohort.pieces import Pieces
from alzflow.cohort.problems import Problems
from alzflow.errors import InputError
from alzflow.imaging.atlas_catalogue import TEMPLATES
from alzflow.settings.load import Settings
from alzflow.workflow.fingerprints import Fingerprints, digest
from alzflow.workflow.invocation import Source

_TABLES = (".csv", ".tsv", ".xlsx", ".xml")


@dataclass(frozen=True)
class Listed:
    """The names and contents of everything that the index is made from, and the files read."""

    signature: list[Any]
    read: list[Path]


def listing(cohort: Settings, fingerprints: Fingerprints) -> Listed:
    genotypes = [path for found in named_in(cohort, Path()).values() for path in found]
    seen: list[Any] = []
    if cohort.get("adni"):
        problems = Problems(cohort["adni"])
        download = walk(Path(), Path(cohort["adni"]), problems)
        try:
            problems.raise_if_any()
        except InputError as error:  # for the index step to report, with all the others
            seen.append(str(error))
        seen += [download.files, download.notes, digest(list(map(_glimpse, download.series)))]
        genotypes += genotype_files(download.files, Path())
        found = [file for file in download.files if file.suffix.lower() in _TABLES]
        found += [Path(cohort["participants"])] if cohort["participants"] else []
    else:
        found = input_files(cohort, Path())
    found += files_read(cohort, Path())
    # Calls can be far too large to read for a fingerprint, and the index holds none of them.
    genotype_parts = [part for path in genotypes for part in parts(Path(path))]
    seen += [[part, _size(part)] for part in genotype_parts]
    found += [part for part in genotype_parts if part.suffix in PLINK_PARTS[1:]]
    # A BIDS subject's folder holds much that is never read, so only its name counts.
    read = [path for path in found if not (cohort["bids"] and path.is_dir())]
    return Listed([found, fingerprints.of(read), seen], read)


def _glimpse(series: Series) -> list[Any]:
    """All that the index takes from an image: its names, and perhaps its files' headers."""
    sample = series.folders[0] / series.sample
    header = series.field_strength if series.zipped else _size(sample)
    return [series.sample, list(map(str, series.folders)), header, series.lacks_axes]


def _size(file: Path) -> int | None:
    with suppress(OSError):
        return file.stat().st_size
    return None


def candidates(scan: Scan) -> list[Path | Pieces]:
    if scan.series:
        return [Pieces(one["image"], tuple(map(Path, one["folders"]))) for one in scan.series]
    return list(map(Path, scan.candidates))


def genotype_sources(index: Index) -> list[Source]:
    """Every part of every file, so that a changed .bim or .fam counts too."""
    return [Source(part) for path in index.genotypes for part in parts(Path(path))]


def genotyped_people(index: Index) -> dict[str, Any]:
    """The month of each one's first visit, and the APOE alleles of those who have them."""
    months: dict[str, int] = {}
    apoe = {}
    genotyped = set(index.genotyped)
    block = index.blocks.get("apoe", {})
    alleles = [values for name, values in block.items() if name.endswith(("allele1", "allele2"))]
    for row, visit in enumerate(index.visits):
        if visit.participant in genotyped:
            months.setdefault(visit.participant, visit.month)
            if len(alleles) == 2 and all(values[row] for values in alleles):
                apoe[visit.participant] = [values[row] for values in alleles]
    return {"months": months, "apoe": apoe}


def custom_atlas(settings: Settings, name: str) -> dict[str, Any] | None:
    """Its image, labels and template, of which the last may instead name a standard space."""
    if name not in settings["custom_atlases"]:
        return None
    return {
        key: value if key == "template" and value in TEMPLATES else Source(Path(value))
        for key, value in sorted(settings["custom_atlases"][name].items())
    }
